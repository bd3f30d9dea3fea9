// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap policy', which checks, applies, shows or locks a policy. */
#include <stdlib.h>

#include "cli.h"
#include "device/device.h"
#include "policy/policy.h"

/* Reads a policy file and prints its warnings. Returns its rules, or NULL. */
GBytes *read_policy(const char *path, GError **error)
{
	g_autoptr(GPtrArray) warnings = g_ptr_array_new_with_free_func(g_free);
	GBytes *rules = provcap_policy_read(path, warnings, error);

	for (guint i = 0; rules && i < warnings->len; i++)
		say("warning: %s", (char *)warnings->pdata[i]);
	return rules;
}

static void run_on_device(const char *action, GBytes *rules, GError **error)
{
	struct provcap_device *device = provcap_device_open(error);
	g_autoptr(GBytes) in_force = NULL;

	if (!device)
		return;
	if (rules)
		provcap_device_set_policy(device, rules, error);
	else if (!strcmp(action, "lock"))
		provcap_device_lock_policy(device, error);
	else
		in_force = provcap_device_get_policy(device, error);
	if (in_force)
		provcap_policy_print(stdout, in_force, error);
	provcap_device_close(device);
}

static int run(char **operands, GError **error)
{
	const char *action = operands[0], *path = operands[1];
	bool checks = !strcmp(action, "check");
	g_autoptr(GBytes) rules = NULL;

	if (path ? !checks && strcmp(action, "apply") != 0 :
		   strcmp(action, "show") != 0 && strcmp(action, "lock") != 0)
		return provcap_fail_usage(
			error,
			"give one of 'check FILE', 'apply FILE', 'show' and 'lock'");

	rules = path ? read_policy(path, error) : NULL;
	if (path && !rules)
		return EXIT_FAILURE;
	if (checks)
		provcap_policy_print(stdout, rules, error);
	else
		run_on_device(action, rules, error);
	return EXIT_SUCCESS;
}

const struct command policy_command = {
	.name = "policy",
	.operands = "check FILE | apply FILE | show | lock",
	.summary = "Choose what the module records",
	.details =
		"check prints what FILE means, and needs no root and no module. lock refuses\n"
		"any other policy, and unloading, until reboot. See provcap-policy(5).",
	.least_operands = 1,
	.most_operands = 2,
	.run = run,
};
