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

#define ENROL(certificate)                                               \
	"enrol the DKMS signing key with 'mokutil --import " certificate \
	"', reboot, and confirm at the console"
#define UBUNTU_CERTIFICATE "/var/lib/shim-signed/mok/MOK.der"

/* On Ubuntu, DKMS signs with the key that the package shim-signed makes. */
const char *provcap_host_signing_advice(void)
{
	g_autofree char *system = g_get_os_info(G_OS_INFO_KEY_ID);

	if (!g_strcmp0(system, "ubuntu") ||
	    g_file_test(UBUNTU_CERTIFICATE, G_FILE_TEST_EXISTS))
		return ENROL(UBUNTU_CERTIFICATE);
	return ENROL("/var/lib/dkms/mok.pub");
}

bool provcap_fail_not_loaded(GError **error)
{
	bool enforced = provcap_host_enforces_signatures();

	return provcap_fail(
		error,
		"the provcap module is not loaded: run 'modprobe provcap' as root%s%s",
		enforced ?
			". This kernel loads only signed modules, so first " :
			"",
		enforced ? provcap_host_signing_advice() : "");
}
