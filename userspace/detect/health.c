// SPDX-License-Identifier: GPL-2.0
/* Reads the sensor's own records, and puts each problem into words. */
#include "health.h"

static const char *judge_heartbeat(struct provcap_sensor_watch *watch,
				   const struct provcap_record *record)
{
	const struct provcap_field *missing =
		provcap_record_find(record, PROVCAP_FIELD_MISSING_SITES);
	bool is_first = !watch->has_heartbeat;

	watch->has_heartbeat = true;
	if (provcap_record_find(record, PROVCAP_FIELD_SELF_TEST) &&
	    !provcap_record_number(record, PROVCAP_FIELD_SELF_TEST))
		return "blind";
	return is_first && missing && missing->size ? "missing_sites" : NULL;
}

/* A loss before the first record of a load stands for what came before any recorder. */
const char *provcap_health_follow(struct provcap_sensor_watch *watch,
				  const struct provcap_entry *entry)
{
	const struct provcap_record *record = entry->record;
	bool is_new_load = watch->load_id != entry->origin->load_id;
	bool is_new_boot = provcap_entry_starts_boot(entry, watch->boot_id);
	bool has_damage = watch->has_damage, has_begun = watch->has_begun;

	watch->has_damage = false;
	watch->has_begun = true;
	watch->has_heartbeat &= !is_new_load;
	watch->load_id = entry->origin->load_id;
	if (has_damage)
		return "damaged";
	if (is_new_load && !is_new_boot && has_begun)
		return "restarted";
	if (record->type == PROVCAP_EVENT_SENSOR_LOST && has_begun &&
	    !is_new_load)
		return "lost";
	if (record->type == PROVCAP_EVENT_SENSOR_HEARTBEAT)
		return judge_heartbeat(watch, record);
	if (record->type == PROVCAP_EVENT_SENSOR_POLICY &&
	    provcap_record_number(record, PROVCAP_FIELD_POLICY_HIDES) &&
	    provcap_record_has_text(record, PROVCAP_FIELD_POLICY_ACTION,
				    "apply"))
		return "hidden";
	return NULL;
}

char *provcap_health_explain(const char *problem,
			     const struct provcap_record *record)
{
	static const char *const sentences[][2] = {
		{ "damaged", "A part of the journal cannot be read." },
		{ "blind",
		  "The hooks did not fire in the module's self-test." },
		{ "restarted",
		  "The module was unloaded and loaded again, and saw nothing in between." },
		{ "silent",
		  "No record has come for " G_STRINGIFY(
			  PROVCAP_SILENCE_SECONDS) " seconds: is the recorder running?" },
		{ "overloaded",
		  "The detector has reached a limit, and may have missed a match." },
	};
	g_autofree char *detail = NULL;

	for (size_t i = 0; i < G_N_ELEMENTS(sentences); i++) {
		if (!strcmp(problem, sentences[i][0]))
			return g_strdup(sentences[i][1]);
	}
	if (!strcmp(problem, "lost")) {
		detail = provcap_record_dup_text(record, PROVCAP_FIELD_CAUSE);
		return g_strdup_printf(
			"%lld records are missing (%s).",
			provcap_record_number(record, PROVCAP_FIELD_COUNT),
			detail ?: "no cause is given");
	}
	if (!strcmp(problem, "hidden")) {
		detail =
			provcap_record_join(record, PROVCAP_FIELD_POLICY_RULES);
		return g_strdup_printf(
			"%.16s (pid %u) has applied a policy that can hide flows: %s",
			record->process.comm, record->process.pid,
			detail ?: "");
	}
	detail = provcap_record_join(record, PROVCAP_FIELD_MISSING_SITES);
	return g_strconcat("This kernel lacks these sites: ", detail, NULL);
}
