// SPDX-License-Identifier: GPL-2.0
/* Prints the module's status as text and as JSON. */
#include "common/record.h"
#include "common/status.h"
#include "common/text.h"
#include "records/escape.h"
#include "status.h"

static const char *const recorder_names[] = {
	[PROVCAP_RECORDER_NONE] = "none",
	[PROVCAP_RECORDER_ATTACHED] = "attached",
	[PROVCAP_RECORDER_DEAD] = "dead",
};

static const char *const cause_names[] = {
	[PROVCAP_DROP_RING] = "ring",	    [PROVCAP_DROP_TABLE] = "table",
	[PROVCAP_DROP_PROBE] = "probe",	    [PROVCAP_DROP_SHED] = "shed",
	[PROVCAP_DROP_RESERVE] = "reserve",
};

/*
 * The module may be newer than this program, and report a value that has no name
 * here.
 */
#define NAME_IN(names, index) \
	((index) < G_N_ELEMENTS(names) ? (names)[index] : "unknown")

static const char *class_name(unsigned int class)
{
	return provcap_class_name(class) ?: "unknown";
}

/* Returns the drop counts that are not zero, as [{"class", "cause", "count"}]. */
static json_t *list_drops(const struct provcap_status *status)
{
	json_t *drops = json_array();

	for (unsigned int class = 0; class < PROVCAP_CLASS_SLOTS; class ++) {
		for (unsigned int cause = 0; cause < PROVCAP_DROP_SLOTS;
		     cause++) {
			json_int_t count =
				(json_int_t)status->dropped[class][cause];

			if (count)
				json_array_append_new(
					drops,
					json_pack("{ss ss sI}", "class",
						  class_name(class), "cause",
						  NAME_IN(cause_names, cause),
						  "count", count));
		}
	}
	return drops;
}

static const char *health_of(const struct provcap_status *status)
{
	return status->state & PROVCAP_STATUS_DEGRADED ? "DEGRADED" : "ok";
}

static const char *engine_cost(const struct provcap_status *status)
{
	return strcmp(status->engine, "probe") == 0 ?
		       "return probes, about 400 instructions a hook" :
		       "ftrace, about 40 instructions a hook";
}

void provcap_status_print_text(FILE *out, const struct provcap_status *status)
{
	json_t *drops = list_drops(status);

	fprintf(out, "health      %s\n", health_of(status));
	if (status->state & PROVCAP_STATUS_BLIND)
		fprintf(out,
			"self-test   hooks do not fire: is /sys/kernel/debug/kprobes/enabled 0?\n");
	fprintf(out, "module      %s, flow cache %s\n", status->version,
		status->state & PROVCAP_STATUS_FLOW_CACHE ? "on" : "off");
	fprintf(out, "engine      %s (%s)\n", status->engine,
		engine_cost(status));
	fprintf(out, "policy      %u rules%s\n", status->policy_rules,
		status->state & PROVCAP_STATUS_POLICY_LOCKED ? ", locked" : "");

	if (status->recorder == PROVCAP_RECORDER_ATTACHED)
		fprintf(out, "recorder    pid %u%s\n", status->recorder_pid,
			status->state & PROVCAP_STATUS_STALLED ?
				", waiting for room on its disk" :
				"");
	else if (status->recorder == PROVCAP_RECORDER_DEAD)
		fprintf(out, "recorder    " PROVCAP_DEAD_RECORDER_ADVICE "\n");
	else
		fprintf(out,
			"recorder    none, so the oldest records are overwritten\n");

	if (status->journal_losses)
		fprintf(out,
			"journal     removed, moved or replaced while recording (%llu %s), so history is missing\n",
			status->journal_losses,
			status->journal_losses == 1 ? "time" : "times");

	fprintf(out, "ring        %llu KiB, %llu%% unread\n",
		status->ring_bytes / 1024,
		100 * status->unread_bytes / status->ring_bytes);
	fprintf(out, "emitted     %llu\n", status->emitted);
	fprintf(out, "filtered    %llu\n", status->filtered);
	fprintf(out, "sampled     %llu\n", status->sampled);
	fprintf(out, "dropped     %llu\n",
		provcap_status_drops(status, PROVCAP_ANY_CAUSE));
	for (size_t i = 0; i < json_array_size(drops); i++) {
		const json_t *drop = json_array_get(drops, i);

		fprintf(out, "            %lld %s events (cause: %s)\n",
			json_integer_value(json_object_get(drop, "count")),
			json_string_value(json_object_get(drop, "class")),
			json_string_value(json_object_get(drop, "cause")));
	}
	if (status->missing_site_count)
		fprintf(out, "blind at    %s\n", status->missing_sites);
	json_decref(drops);
}

void provcap_status_print_line(FILE *out, const struct provcap_status *status)
{
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, provcap_now());
	fprintf(out,
		"%.19sZ %s recorder=%s unread=%llu%% emitted=%llu filtered=%llu sampled=%llu dropped=%llu policy=%llu%s%s\n",
		time, health_of(status),
		NAME_IN(recorder_names, status->recorder),
		100 * status->unread_bytes / status->ring_bytes,
		status->emitted, status->filtered, status->sampled,
		provcap_status_drops(status, PROVCAP_ANY_CAUSE),
		status->policy_generation,
		status->state & PROVCAP_STATUS_POLICY_LOCKED ? " locked" : "",
		status->state & PROVCAP_STATUS_BLIND ? " blind" : "");
}

const char *provcap_drop_cause_name(unsigned int cause)
{
	return cause < G_N_ELEMENTS(cause_names) ? cause_names[cause] : NULL;
}

void provcap_status_print_json(FILE *out, const struct provcap_status *status)
{
	g_auto(GStrv) names = g_strsplit(status->missing_sites, " ", -1);
	g_autofree char *load_id = g_strdup_printf("%016llx", status->load_id);
	json_t *missing = json_array();

	for (char **name = names; *name; name++)
		json_array_append_new(missing, json_string(*name));

	/* clang-format off */
	provcap_json_print(out, json_pack(
		"{ss ss ss ss sb sb sb ss si sb sI sI sI sI sI sI sI sI so so s{si sI sb}}",
		"version", status->version,
		"engine", status->engine,
		"engine_cost", engine_cost(status),
		"load_id", load_id,
		"degraded", status->state & PROVCAP_STATUS_DEGRADED,
		"self_test_passed", !(status->state & PROVCAP_STATUS_BLIND),
		"flow_cache", status->state & PROVCAP_STATUS_FLOW_CACHE,
		"recorder", NAME_IN(recorder_names, status->recorder),
		"recorder_pid", status->recorder_pid,
		"recorder_stalled", status->state & PROVCAP_STATUS_STALLED,
		"journal_losses", status->journal_losses,
		"ring_bytes", status->ring_bytes,
		"ring_unread_bytes", status->unread_bytes,
		"events_emitted", status->emitted,
		"events_filtered", status->filtered,
		"events_sampled", status->sampled,
		"events_dropped", provcap_status_drops(status, PROVCAP_ANY_CAUSE),
		"events_dropped_ringbuf", provcap_status_drops(status, PROVCAP_RING_CAUSES),
		"drops", list_drops(status),
		"missing_sites", missing,
		"policy",
			"rules", status->policy_rules,
			"generation", status->policy_generation,
			"locked", status->state & PROVCAP_STATUS_POLICY_LOCKED));
	/* clang-format on */
}
