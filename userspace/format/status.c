// SPDX-License-Identifier: GPL-2.0
#include "name.h"
#include "shared/record.h"
#include "status.h"

static const char *const recorder_names[] = {
	[PROVCAP_RECORDER_NONE] = "none",
	[PROVCAP_RECORDER_ATTACHED] = "attached",
	[PROVCAP_RECORDER_DEAD] = "dead",
};

static const char *const cause_names[] = {
	[PROVCAP_DROP_RING] = "ring",
	[PROVCAP_DROP_TABLE] = "table",
	[PROVCAP_DROP_PROBE] = "probe",
};

/* The module may be newer than this program. */
#define NAME_IN(names, index) \
	((index) < G_N_ELEMENTS(names) ? (names)[index] : "unknown")

static const char *class_name(unsigned int class)
{
	return provcap_class_name(class) ?: "unknown";
}

/* Drops with @cause, or with any if it is negative. */
static u64 count_drops(const struct provcap_status *status, int cause)
{
	u64 total = 0;

	for (int class = 0; class < PROVCAP_CLASS_SLOTS; class ++) {
		for (int slot = 0; slot < PROVCAP_DROP_SLOTS; slot++) {
			if (cause < 0 || slot == cause)
				total += status->dropped[class][slot];
		}
	}
	return total;
}

/* The counts that are not zero, as [{"class", "cause", "count"}]. */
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

void provcap_status_print_text(FILE *out, const struct provcap_status *status)
{
	json_t *drops = list_drops(status);

	fprintf(out, "health      %s\n",
		status->state & PROVCAP_STATUS_DEGRADED ? "DEGRADED" : "ok");
	fprintf(out, "module      %s, engine %s, flow cache %s\n",
		status->version, status->engine,
		status->state & PROVCAP_STATUS_FLOW_CACHE ? "on" : "off");

	if (status->recorder == PROVCAP_RECORDER_ATTACHED)
		fprintf(out, "recorder    pid %u\n", status->recorder_pid);
	else if (status->recorder == PROVCAP_RECORDER_DEAD)
		fprintf(out, "recorder    " PROVCAP_DEAD_RECORDER_ADVICE "\n");
	else
		fprintf(out,
			"recorder    none, so the oldest records are overwritten\n");

	fprintf(out, "ring        %llu KiB, %llu%% unread\n",
		status->ring_bytes / 1024,
		100 * status->unread_bytes / status->ring_bytes);
	fprintf(out, "emitted     %llu\n", status->emitted);
	fprintf(out, "dropped     %llu\n", count_drops(status, -1));
	for (size_t i = 0; i < json_array_size(drops); i++) {
		const json_t *drop = json_array_get(drops, i);

		fprintf(out, "            %lld %s events (%s full)\n",
			json_integer_value(json_object_get(drop, "count")),
			json_string_value(json_object_get(drop, "class")),
			json_string_value(json_object_get(drop, "cause")));
	}
	if (status->missing_site_count)
		fprintf(out, "blind at    %s\n", status->missing_sites);
	json_decref(drops);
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
		"{ss ss ss sb sb ss si sI sI sI sI sI so so}",
		"version", status->version,
		"engine", status->engine,
		"load_id", load_id,
		"degraded", status->state & PROVCAP_STATUS_DEGRADED,
		"flow_cache", status->state & PROVCAP_STATUS_FLOW_CACHE,
		"recorder", NAME_IN(recorder_names, status->recorder),
		"recorder_pid", status->recorder_pid,
		"ring_bytes", status->ring_bytes,
		"ring_unread_bytes", status->unread_bytes,
		"events_emitted", status->emitted,
		"events_dropped", count_drops(status, -1),
		"events_dropped_ringbuf", count_drops(status, PROVCAP_DROP_RING),
		"drops", list_drops(status),
		"missing_sites", missing));
	/* clang-format on */
}
