// SPDX-License-Identifier: GPL-2.0
#include <linux/mutex.h>
#include <linux/workqueue.h>

#include "attach/attach.h"
#include "flow.h"
#include "health.h"
#include "programs.h"
#include "stream.h"

#define DEGRADING_DROPS 100
#define SAMPLE_PERIOD (5 * HZ)
#define SAMPLES_A_MINUTE (60 * HZ / SAMPLE_PERIOD)

/* The total of drops at each sample of the last minute. */
static u64 history[SAMPLES_A_MINUTE];
static unsigned int oldest;
static DEFINE_MUTEX(history_lock);

static void take_sample(struct work_struct *work);
static DECLARE_DELAYED_WORK(sample_work, take_sample);

static void take_sample(struct work_struct *work)
{
	provcap_attach_count_misses();
	provcap_programs_expire();

	mutex_lock(&history_lock);
	history[oldest] = provcap_stream_dropped(NULL);
	oldest = (oldest + 1) % SAMPLES_A_MINUTE;
	mutex_unlock(&history_lock);

	schedule_delayed_work(&sample_work, SAMPLE_PERIOD);
}

/* Fill in all of @status, which is zero, but what concerns the recorder. */
void provcap_health_report(struct provcap_status *status)
{
	u64 dropped;

	provcap_attach_count_misses();

	mutex_lock(&history_lock);
	dropped = provcap_stream_dropped(status->dropped);
	if (dropped - history[oldest] >= DEGRADING_DROPS)
		status->state |= PROVCAP_STATUS_DEGRADED;
	mutex_unlock(&history_lock);

	if (provcap_flow_cache_enabled())
		status->state |= PROVCAP_STATUS_FLOW_CACHE;
	strscpy(status->version, PROVCAP_VERSION, sizeof(status->version));
	strscpy(status->engine, PROVCAP_ENGINE, sizeof(status->engine));
	status->load_id = provcap_stream.layout.load_id;
	status->ring_bytes = provcap_stream.ring.cells * PROVCAP_CELL_SIZE;
	status->unread_bytes = provcap_stream_unread_bytes();
	status->emitted =
		provcap_ring_head(&provcap_stream.ring).seq - 1 - dropped;
	status->missing_site_count = provcap_attach_missing(
		status->missing_sites, sizeof(status->missing_sites));
	if (status->missing_site_count)
		status->state |= PROVCAP_STATUS_DEGRADED;
}

int provcap_health_start(void)
{
	schedule_delayed_work(&sample_work, SAMPLE_PERIOD);
	return 0;
}

void provcap_health_stop(void)
{
	cancel_delayed_work_sync(&sample_work);
}
