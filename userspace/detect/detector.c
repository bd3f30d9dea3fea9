// SPDX-License-Identifier: GPL-2.0
/*
 * Passes records to the matcher and its matches to the incidents, and keeps the cursor. After a
 * restart it reads the records before the cursor again, to learn from them, and gives out nothing.
 */
#include <provcap/ioctl.h>

#include "detector.h"
#include "health.h"
#include "incidents.h"
#include "journal/cursor.h"
#include "journal/follower.h"
#include "matcher.h"

/* How often the cursor and the index are brought up to date when nothing else asks for it. */
#define UPKEEP_TIME ((gint64)PROVCAP_HEARTBEAT_SECONDS * G_USEC_PER_SEC)
#define SILENCE_TIME ((gint64)PROVCAP_SILENCE_SECONDS * G_USEC_PER_SEC)

struct detector {
	struct provcap_follower follower;
	const struct provcap_detection *detection;
	struct provcap_context *context;
	struct provcap_stories stories;
	struct provcap_matcher *matcher;
	struct provcap_incidents *incidents;
	struct provcap_json_writer *writer;
	struct provcap_sensor_watch sensor;
	struct provcap_record_place place;
	struct provcap_journal_cursor cursor; /* as it is stored */
	bool is_replaying;
	bool has_given; /* since the cursor was stored */
	bool has_news; /* a record has come since the last pass */
	/* The first record or the last heartbeat, for an alert of silence. NULL once that is raised. */
	struct provcap_event *sign_of_life;
	gint64 last_news, last_upkeep;
	GError *failure;
};

/* The array does not own the @alerts. */
static void give(struct detector *detector, const GPtrArray *alerts)
{
	const struct provcap_detection *detection = detector->detection;

	if (alerts->len && !detector->is_replaying && !detector->failure &&
	    !detector->stories.failure) {
		detection->give(detection, alerts, &detector->failure);
		detector->has_given = true;
	}
	for (guint i = 0; i < alerts->len; i++) {
		struct provcap_alert *alert = alerts->pdata[i];

		alert->reported = alert->count;
	}
}

static void close_incidents(struct detector *detector, u64 now)
{
	GPtrArray *closed;

	while ((closed = provcap_incidents_close(detector->incidents, now))) {
		g_autoptr(GPtrArray) alerts = closed,
				     changed = g_ptr_array_new();

		for (guint i = 0; i < alerts->len; i++) {
			struct provcap_alert *alert = alerts->pdata[i];

			if (alert->count > alert->reported)
				g_ptr_array_add(changed, alert);
		}
		give(detector, changed);
	}
}

static bool has_seen_enough(void *context,
			    const struct provcap_rule_match *match)
{
	struct detector *detector = context;

	return match->rule->level < detector->detection->least_level ||
	       (!detector->detection->keeps_repeats &&
		provcap_incidents_count_unjudged(detector->incidents, match));
}

static void matched(void *context, const struct provcap_rule_match *match)
{
	struct detector *detector = context;
	const struct provcap_detection *detection = detector->detection;
	g_autoptr(GPtrArray) alone = NULL;
	struct provcap_alert *alert;

	if (match->rule->level < detection->least_level ||
	    (!detection->keeps_repeats &&
	     provcap_incidents_count(detector->incidents, match)))
		return;
	alert = provcap_alert_new(match, &detector->stories, detector->writer,
				  detection->format);
	provcap_incidents_add(detector->incidents, match, alert);
	if (!detection->cursor_path)
		return;
	alone = g_ptr_array_new();
	g_ptr_array_add(alone, alert);
	give(detector, alone);
}

static bool check(struct detector *detector, GError **error)
{
	GError **failure = detector->stories.failure ?
				   &detector->stories.failure :
				   &detector->failure;

	if (!*failure)
		return true;
	g_propagate_error(error, g_steal_pointer(failure));
	return false;
}

static bool store_cursor(struct detector *detector, GError **error)
{
	const struct provcap_journal_position *position =
		detector->stories.position;

	detector->has_given = false;
	if (!detector->detection->cursor_path || detector->is_replaying ||
	    !provcap_position_is_after(position, &detector->cursor.position))
		return true;
	detector->cursor = (struct provcap_journal_cursor){
		*position, provcap_matcher_first_segment(detector->matcher)
	};
	return provcap_cursor_store(detector->detection->cursor_path,
				    &detector->cursor, error);
}

/* This counts as the index does: see provcap_index_segment_start(). */
static void advance(struct detector *detector,
		    const struct provcap_record *record)
{
	u64 segment = detector->stories.position->segment;

	detector->place.index++;
	if (segment != detector->place.segment &&
	    !(record->flags & PROVCAP_RECORD_SYNTHETIC))
		detector->place = (struct provcap_record_place){ segment, 0 };
	detector->stories.now = record->time;
	detector->has_news = true;
	detector->is_replaying = !provcap_position_is_after(
		detector->stories.position, &detector->cursor.position);
}

static bool take(struct provcap_follower *follower,
		 const struct provcap_entry *entry, GError **error)
{
	struct detector *detector = (struct detector *)follower;
	const char *problem = provcap_health_follow(&detector->sensor, entry);
	struct provcap_event event = { .described = provcap_context_follow(
					       detector->context, entry) };

	advance(detector, entry->record);
	event.place = detector->place;
	if (!provcap_event_info(entry->record->type))
		return true;
	if (!follower->once &&
	    (!detector->sign_of_life ||
	     entry->record->type == PROVCAP_EVENT_SENSOR_HEARTBEAT)) {
		provcap_event_free(detector->sign_of_life);
		detector->sign_of_life = provcap_event_copy(&event);
	}
	close_incidents(detector, entry->record->time);
	provcap_matcher_take(detector->matcher, &event, problem);
	return check(detector, error) &&
	       (!detector->has_given || store_cursor(detector, error));
}

static void notice_silence(struct detector *detector, gint64 now)
{
	if (detector->has_news)
		detector->last_news = now;
	if (!detector->sign_of_life || now - detector->last_news < SILENCE_TIME)
		return;
	provcap_matcher_take_problem(detector->matcher, detector->sign_of_life,
				     "silent");
	g_clear_pointer(&detector->sign_of_life, provcap_event_free);
}

static bool caught_up(struct provcap_follower *follower, GError **error)
{
	struct detector *detector = (struct detector *)follower;
	const struct provcap_index *index = detector->stories.index;
	gint64 now = g_get_monotonic_time();
	bool is_due = follower->once ||
		      now - detector->last_upkeep >= UPKEEP_TIME;

	detector->is_replaying = false;
	provcap_matcher_flush(detector->matcher);
	notice_silence(detector, now);
	detector->has_news = false;
	if (follower->once)
		close_incidents(detector, U64_MAX);
	else if (is_due && detector->place.segment &&
		 (!index || provcap_position_is_after(
				    detector->stories.position, &index->end)))
		provcap_stories_refresh(&detector->stories);
	/* The journal may just have been removed, and the follower waits for another. */
	if (!follower->once &&
	    !g_file_test(follower->folder, G_FILE_TEST_EXISTS))
		g_clear_error(&detector->stories.failure);
	if (is_due)
		detector->last_upkeep = now;
	follower->due = detector->last_upkeep + UPKEEP_TIME;
	return check(detector, error) && (!(is_due || detector->has_given) ||
					  store_cursor(detector, error));
}

static void begin(struct detector *detector)
{
	const struct provcap_detection *detection = detector->detection;

	detector->context = provcap_context_new(NULL);
	detector->matcher = provcap_matcher_new(
		detection->rules, &detector->stories, detection->cursor_path,
		(struct provcap_match_listener){ matched, has_seen_enough,
						 detection->warn, detector });
	detector->place = (struct provcap_record_place){ 0 };
}

static void end(struct detector *detector)
{
	provcap_stories_close(&detector->stories);
	provcap_matcher_free(detector->matcher);
	provcap_context_free(detector->context);
}

static void begin_anew(struct provcap_follower *follower)
{
	struct detector *detector = (struct detector *)follower;

	end(detector);
	begin(detector);
	detector->cursor = (struct provcap_journal_cursor){ 0 };
}

/* The follower and the cursor give no context, and a process has only one detector. */
static struct detector *running;

static void warn(void *context, const char *message, bool damage)
{
	running->detection->warn(message);
	running->sensor.has_damage |= damage;
	running->place.index += damage;
}

static bool go_on(const char *folder, double share)
{
	return true;
}

bool provcap_detect(const struct provcap_detection *detection, GError **error)
{
	struct detector detector = {
		.follower = { .folder = detection->folder,
			      .warn = warn,
			      .once = !detection->follows,
			      .take = take,
			      .caught_up = caught_up,
			      .begin_anew = begin_anew },
		.detection = detection,
		.stories = { .folder = detection->folder,
			     .indexing = { .home = { .cache =
							     detection->index_cache,
						     .keeps =
							     detection->follows },
					   .progress = go_on },
			     .open_index = detection->open_index ?:
						   provcap_index_open,
			     .redactor = detection->redactor },
	};
	struct provcap_journal *journal;

	running = &detector;
	journal = provcap_journal_open(detection->folder, warn, NULL, error);
	if (!journal)
		return false;
	detector.follower.journal = journal;
	detector.stories.position = provcap_journal_tell(journal);
	detector.incidents = provcap_incidents_new();
	detector.writer = provcap_json_writer_new();
	begin(&detector);
	if ((!detection->cursor_path ||
	     provcap_cursor_resume(detection->cursor_path, &detector.cursor,
				   journal, warn, error)) &&
	    provcap_follow(&detector.follower, error))
		provcap_journal_has_records(journal, error);
	end(&detector);
	provcap_event_free(detector.sign_of_life);
	provcap_incidents_free(detector.incidents);
	provcap_json_writer_free(detector.writer);
	provcap_journal_close(journal);
	g_clear_error(&detector.failure);
	return !*error;
}
