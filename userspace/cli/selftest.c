// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap selftest', which prints what was recorded of each act. */
#include <stdlib.h>

#include "cli.h"
#include "selftest/selftest.h"

/* Returns the names of those events of @result that were, or were not, @recorded. */
static char *list_events(const struct provcap_act_result *result, bool recorded)
{
	const u8 *events = result->act->events;
	GString *names = g_string_new(NULL);

	for (int i = 0; i < PROVCAP_ACT_EVENTS_MAX && events[i]; i++) {
		if (result->recorded[i] == recorded)
			g_string_append_printf(
				names, " %s",
				provcap_event_info(events[i])->name);
	}
	return g_string_free(names, false);
}

/* Returns false if an event is missing. */
static bool print_result(const struct provcap_act_result *result)
{
	g_autofree char *recorded = list_events(result, true);
	g_autofree char *missing = list_events(result, false);
	const char *name = result->act->name;

	if (result->refusal)
		printf("skip  %-16s cannot be done here: %s\n", name,
		       g_strerror(result->refusal));
	else if (*missing)
		printf("FAIL  %-16s not recorded:%s%s\n", name, missing,
		       result->lost ? " (records were lost meanwhile)" : "");
	else
		printf("ok    %-16s%s\n", name, recorded);
	return result->refusal || !*missing;
}

static void print_untried(const GArray *results)
{
	bool tried[UINT8_MAX + 1] = {};

	for (guint i = 0; i < results->len; i++) {
		const struct provcap_act_result *result =
			&g_array_index(results, struct provcap_act_result, i);

		for (int j = 0; j < PROVCAP_ACT_EVENTS_MAX; j++)
			tried[result->act->events[j]] |= !result->refusal;
	}
	printf("Not tried:");
	for (unsigned int type = 1; provcap_event_info(type); type++) {
		if (!tried[type] &&
		    provcap_event_info(type)->class != PROVCAP_CLASS_SENSOR)
			printf(" %s", provcap_event_info(type)->name);
	}
	putchar('\n');
}

static bool test(struct provcap_device *device, GError **error)
{
	g_autoptr(GArray) results = NULL;
	struct provcap_status status;
	guint failures = 0;

	if (!provcap_device_status(device, &status, error))
		return false;
	results = provcap_selftest(device, error);
	if (!results)
		return false;
	for (guint i = 0; i < results->len; i++)
		failures += !print_result(
			&g_array_index(results, struct provcap_act_result, i));
	print_untried(results);
	if (failures && status.policy_rules)
		say("the policy may hide those events: see 'provcap policy show'");
	if (failures && status.missing_site_count)
		say("this kernel lacks some sites: see 'provcap status'");
	return !failures;
}

static int run(char **operands, GError **error)
{
	struct provcap_device *device = provcap_device_open(error);
	bool passed;

	if (!device)
		return EXIT_FAILURE;
	passed = test(device, error);
	provcap_device_close(device);
	return passed ? EXIT_SUCCESS : EXIT_FAILURE;
}

const struct command selftest_command = {
	.name = "selftest",
	.summary =
		"Do harmless things, and say which are recorded on this kernel",
	.details = "It needs root, and fails if an event is not recorded.",
	.run = run,
};
