// SPDX-License-Identifier: GPL-2.0
/* Reads from /sys whether the module is loaded, and whether it must be signed. */
#include <string.h>

#include "host.h"

char *provcap_host_read(const char *path)
{
	char *text;

	return g_file_get_contents(path, &text, NULL, NULL) ? g_strstrip(text) :
							      NULL;
}

bool provcap_host_has_module(void)
{
	return g_file_test("/sys/module/provcap", G_FILE_TEST_EXISTS);
}

bool provcap_host_enforces_signatures(void)
{
	g_autofree char *enforced =
		provcap_host_read("/sys/module/module/parameters/sig_enforce");
	g_autofree char *lockdown =
		provcap_host_read("/sys/kernel/security/lockdown");

	return !g_strcmp0(enforced, "Y") ||
	       (lockdown && !strstr(lockdown, "[none]"));
}

bool provcap_fail_not_loaded(GError **error)
{
	return provcap_fail(
		error,
		"the provcap module is not loaded: run 'modprobe provcap' as root%s",
		provcap_host_enforces_signatures() ?
			". This kernel loads only signed modules, so first " PROVCAP_SIGNING_ADVICE :
			"");
}
