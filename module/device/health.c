// SPDX-License-Identifier: GPL-2.0
/*
 * Gathers the module's status, decides whether it is degraded, and records it
 * in periodic heartbeats.
 */
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "attach/attach.h"
#include "common/status.h"
#include "emit/attempts.h"
#include "emit/output.h"
#include "exec_files.h"
#include "flow/flow.h"
#include "health.h"
#include "netlink.h"
#include "policy/policy.h"
#include "recorder.h"

/* The status is degraded after this many drops within a minute. */
#define DEGRADING_DROPS 100
#define PERIOD (PROVCAP_HEARTBEAT_SECONDS * HZ)
#define MINUTE (60 * HZ)
#define ALARMS (PROVCAP_STATUS_DEGRADED | PROVCAP_STATUS_BLIND)

/*
 * health_lock protects these variables. It is taken before any other lock of
 * the module.
 */
static struct provcap_status latest;
/* The total of drops at each heartbeat of the last minute. */
static u64 history[MINUTE / PERIOD];
static unsigned int oldest;
/* In jiffies: a minute after the self-test last failed or a site was missing. */
static u64 degraded_until;
static u32 recorded_alarms;
static struct provcap_missed_report report;
static DEFINE_MUTEX(health_lock);

/* Only the periodic work uses this. */
static time64_t clock_offset;

static void on_period(struct work_struct *work);
static DECLARE_DELAYED_WORK(period_work, on_period);
static void on_change(struct work_struct *work);
static DECLARE_WORK(change_work, on_change);

/*
 * Bring @latest up to date, and return the total of drops. A recorder asks for the status
 * before it stops, so this is also where the repeats of attempts are recorded.
 */
static u64 refresh_status(void)
{
	u64 dropped;

	memset(&latest, 0, sizeof(latest));
	latest.request.size = sizeof(latest);
	strscpy(latest.version, PROVCAP_VERSION, sizeof(latest.version));
	provcap_attempts_flush(0);
	provcap_attach_report(&latest);
	provcap_policy_report(&latest);
	provcap_recorder_report(&latest);

	dropped = provcap_output_dropped(latest.dropped);
	latest.load_id = provcap_output.layout.load_id;
	latest.ring_bytes = provcap_output.ring.cells * PROVCAP_CELL_SIZE;
	latest.unread_bytes = provcap_output_unread_bytes();
	latest.emitted =
		provcap_ring_head(&provcap_output.ring).seq - 1 - dropped;
	if (provcap_flow_cache_enabled())
		latest.state |= PROVCAP_STATUS_FLOW_CACHE;

	if (latest.state & PROVCAP_STATUS_BLIND || latest.missing_site_count)
		degraded_until = get_jiffies_64() + MINUTE;
	if (dropped - history[oldest] >= DEGRADING_DROPS ||
	    latest.state & PROVCAP_STATUS_STALLED ||
	    get_jiffies_64() < degraded_until)
		latest.state |= PROVCAP_STATUS_DEGRADED;
	return dropped;
}

static void add_missing_sites(struct provcap_event *event)
{
	size_t size = strlen(latest.missing_sites);
	char *names = provcap_event_scratch(event, size + 1);

	memcpy(names, latest.missing_sites, size + 1);
	for (size_t i = 0; i < size; i++)
		names[i] = names[i] == ' ' ? '\0' : names[i];
	provcap_event_add(event, PROVCAP_FIELD_MISSING_SITES, 0, names,
			  size ? size + 1 : 0);
}

static void record_heartbeat(u64 restated)
{
	const struct {
		u16 id;
		u64 value;
	} numbers[] = {
		{ PROVCAP_FIELD_DEGRADED,
		  !!(latest.state & PROVCAP_STATUS_DEGRADED) },
		{ PROVCAP_FIELD_SELF_TEST,
		  !(latest.state & PROVCAP_STATUS_BLIND) },
		{ PROVCAP_FIELD_EMITTED, latest.emitted },
		{ PROVCAP_FIELD_FILTERED, latest.filtered },
		{ PROVCAP_FIELD_SAMPLED, latest.sampled },
		{ PROVCAP_FIELD_DROPPED,
		  provcap_status_drops(&latest, PROVCAP_ANY_CAUSE) },
		{ PROVCAP_FIELD_DROPPED_BY_RING,
		  provcap_status_drops(&latest, PROVCAP_RING_CAUSES) },
		{ PROVCAP_FIELD_RING_UNREAD, latest.unread_bytes },
		{ PROVCAP_FIELD_RING_BYTES, latest.ring_bytes },
		{ PROVCAP_FIELD_REPEAT_SECONDS, PROVCAP_REPEAT_SECONDS },
	};
	struct provcap_event event;

	preempt_disable();
	provcap_event_begin_as(&event, PROVCAP_EVENT_SENSOR_HEARTBEAT,
			       &provcap_sensor);
	for (size_t i = 0; i < ARRAY_SIZE(numbers); i++)
		provcap_event_add_number(&event, numbers[i].id,
					 numbers[i].value);
	provcap_event_add_string(&event, PROVCAP_FIELD_ENGINE, latest.engine);
	add_missing_sites(&event);
	if (restated)
		provcap_event_add_number(&event, PROVCAP_FIELD_RESTATED_SEQ,
					 restated);
	provcap_event_submit(&event);
	preempt_enable();
}

static void record_missed(enum provcap_miss cause, u64 to_seq)
{
	struct provcap_event event;

	provcap_missed_collect(cause, to_seq, &report);
	preempt_disable();
	provcap_event_begin_as(&event, PROVCAP_EVENT_SENSOR_MISSED,
			       &provcap_sensor);
	provcap_event_add_string(&event, PROVCAP_FIELD_CAUSE,
				 cause == PROVCAP_MISS_DROPPED ? "dropped" :
								 "policy");
	provcap_event_add_number(&event, PROVCAP_FIELD_FROM_SEQ,
				 report.from_seq);
	provcap_event_add_number(&event, PROVCAP_FIELD_TO_SEQ, report.to_seq);
	provcap_event_add(&event, PROVCAP_FIELD_MISSED_TYPES, 0, report.types,
			  report.types_size);
	provcap_event_add(&event, PROVCAP_FIELD_UNATTRIBUTED, 0,
			  report.unattributed, report.unattributed_size);
	provcap_event_add_string(&event, PROVCAP_FIELD_MISSED_NODES,
				 report.nodes);
	if (provcap_event_submit(&event))
		provcap_missed_reported(cause, to_seq);
	preempt_enable();
}

static bool reports_are_due(void)
{
	return provcap_missed_report_is_due(PROVCAP_MISS_DROPPED) ||
	       provcap_missed_report_is_due(PROVCAP_MISS_HIDDEN);
}

/* The reports that follow a heartbeat cover all that was missed before it. */
static void send_heartbeat(u64 restated)
{
	u64 to_seq;

	recorded_alarms = latest.state & ALARMS;
	provcap_missed_next_epoch();
	provcap_filter_add_unseen();
	record_heartbeat(restated);
	provcap_netlink_publish(&latest);
	if (!reports_are_due())
		return;

	to_seq = provcap_ring_head(&provcap_output.ring).seq;
	synchronize_rcu();
	for (int cause = 0; cause < PROVCAP_MISS_CAUSES; cause++) {
		if (provcap_missed_report_is_due(cause))
			record_missed(cause, to_seq);
	}
}

/*
 * Send a heartbeat at once if an alarm has been raised or cleared since the
 * last one. Returns whether it did.
 */
static bool heartbeat_if_alarms_changed(void)
{
	if ((latest.state & ALARMS) == recorded_alarms)
		return false;
	send_heartbeat(0);
	return true;
}

static time64_t wall_clock_offset(void)
{
	return ktime_get_real_seconds() - ktime_get_seconds();
}

/*
 * The flow cache expires by jiffies, but records are dated by the wall clock. So after a
 * suspend, or a step of that clock, the last record of each flow has suddenly become stale.
 */
static void follow_wall_clock(void)
{
	time64_t now = wall_clock_offset();

	if (abs(now - clock_offset) > 1)
		provcap_flow_clear_cache();
	clock_offset = now;
}

static void on_period(struct work_struct *work)
{
	follow_wall_clock();
	provcap_exec_files_expire();

	mutex_lock(&health_lock);
	history[oldest] = refresh_status();
	oldest = (oldest + 1) % ARRAY_SIZE(history);
	send_heartbeat(0);
	mutex_unlock(&health_lock);

	schedule_delayed_work(&period_work, PERIOD);
}

static void on_change(struct work_struct *work)
{
	mutex_lock(&health_lock);
	refresh_status();
	if (!heartbeat_if_alarms_changed())
		provcap_netlink_publish(&latest);
	mutex_unlock(&health_lock);
}

void provcap_health_changed(void)
{
	schedule_work(&change_work);
}

void provcap_health_beat(u64 restated)
{
	mutex_lock(&health_lock);
	refresh_status();
	send_heartbeat(restated);
	mutex_unlock(&health_lock);
}

void provcap_health_report_missed(void)
{
	mutex_lock(&health_lock);
	refresh_status();
	if (reports_are_due())
		send_heartbeat(0);
	mutex_unlock(&health_lock);
}

void provcap_health_report(struct provcap_status *status)
{
	mutex_lock(&health_lock);
	refresh_status();
	heartbeat_if_alarms_changed();
	*status = latest;
	mutex_unlock(&health_lock);
}

int provcap_health_start(void)
{
	int error = provcap_netlink_start(provcap_health_report);

	clock_offset = wall_clock_offset();
	if (!error)
		schedule_delayed_work(&period_work, PERIOD);
	return error;
}

void provcap_health_stop(void)
{
	cancel_delayed_work_sync(&period_work);
	cancel_work_sync(&change_work);
	provcap_netlink_stop();
}
