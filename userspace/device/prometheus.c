// SPDX-License-Identifier: GPL-2.0
/* Prints the module's status in Prometheus's text format. */
#include <glib.h>

#include "common/record.h"
#include "common/status.h"
#include "status.h"

static void print_metadata(FILE *out, const char *name, const char *help)
{
	fprintf(out, "# HELP provcap_%s %s\n# TYPE provcap_%s %s\n", name, help,
		name, g_str_has_suffix(name, "_total") ? "counter" : "gauge");
}

/*
 * Counters that are zero are printed too. Prometheus needs two samples to compute a
 * rate, so it would miss the first drops of a series that appeared only with them.
 */
static void print_drops(FILE *out, const struct provcap_status *status)
{
	print_metadata(out, "events_dropped_total", "Records lost.");
	for (unsigned int i = 0; provcap_class_name(i); i++) {
		for (unsigned int cause = 0; provcap_drop_cause_name(cause);
		     cause++)
			fprintf(out,
				"provcap_events_dropped_total{class=\"%s\",cause=\"%s\"} %llu\n",
				provcap_class_name(i),
				provcap_drop_cause_name(cause),
				status->dropped[i][cause]);
	}
}

void provcap_status_print_prometheus(FILE *out,
				     const struct provcap_status *status)
{
	const struct {
		const char *name;
		u64 value;
		const char *help;
	} metrics[] = {
		{ "degraded", !!(status->state & PROVCAP_STATUS_DEGRADED),
		  "Whether loss or blindness was seen in the last minute." },
		{ "self_test_passed", !(status->state & PROVCAP_STATUS_BLIND),
		  "Whether hooks fire." },
		{ "missing_sites", status->missing_site_count,
		  "Places to attach that this kernel lacks." },
		{ "recorder_attached",
		  status->recorder == PROVCAP_RECORDER_ATTACHED,
		  "Whether a recorder is running." },
		{ "recorder_stalled",
		  !!(status->state & PROVCAP_STATUS_STALLED),
		  "Whether it is waiting for room on its disk." },
		{ "journal_losses_total", status->journal_losses,
		  "Times that the journal was removed, moved or replaced while recording." },
		{ "ring_bytes", status->ring_bytes, "The size of the ring." },
		{ "ring_unread_bytes", status->unread_bytes,
		  "What the recorder has yet to read." },
		{ "policy_rules", status->policy_rules, "Rules in force." },
		{ "policy_locked",
		  !!(status->state & PROVCAP_STATUS_POLICY_LOCKED),
		  "Whether the policy is locked." },
		{ "policy_changes_total", status->policy_generation,
		  "Changes of policy." },
		{ "events_emitted_total", status->emitted,
		  "Records written to the ring." },
		{ "events_filtered_total", status->filtered,
		  "Events that the policy hid." },
		{ "events_sampled_total", status->sampled,
		  "Events that sampling left out." },
		{ "events_dropped_ringbuf_total",
		  provcap_status_drops(status, PROVCAP_RING_CAUSES),
		  "Records lost or shed for want of room in the ring." },
	};

	print_metadata(out, "info", "The loaded module.");
	fprintf(out, "provcap_info{version=\"%s\",engine=\"%s\"} 1\n",
		status->version, status->engine);
	for (size_t i = 0; i < G_N_ELEMENTS(metrics); i++) {
		print_metadata(out, metrics[i].name, metrics[i].help);
		fprintf(out, "provcap_%s %llu\n", metrics[i].name,
			metrics[i].value);
	}
	print_drops(out, status);
}
