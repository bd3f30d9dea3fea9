// SPDX-License-Identifier: GPL-2.0
#include "routine.h"

/* What programs read merely in order to run. */
static const char *const routine_prefixes[] = {
	"/dev/provcap",
	"/etc/gai.conf",
	"/etc/gnutls/config",
	"/etc/group",
	"/etc/host.conf",
	"/etc/hosts",
	"/etc/ld.so.cache",
	"/etc/locale.alias",
	"/etc/mime.types",
	"/etc/nsswitch.conf",
	"/etc/passwd",
	"/etc/python3",
	"/etc/resolv.conf",
	"/etc/ssl/openssl.cnf",
	"/lib/",
	"/lib64/",
	"/proc/filesystems",
	"/proc/sys/",
	"/sys/",
	"/usr/include/",
	"/usr/lib/",
	"/usr/lib64/",
	"/usr/libexec/",
	"/usr/share/",
};

/* In "cp /etc/passwd copy", the system file is the very answer. */
static bool was_asked_for(const char *path, const struct provcap_vertex *reader)
{
	const char *name = strrchr(path, '/');

	return name && reader->command && strstr(reader->command, name + 1);
}

/*
 * Whether a readable trace can leave out @arc: it is from a system file that nothing in the
 * journal has changed, or the program that a process's own line already names.
 */
bool provcap_arc_is_routine(const struct provcap_arc *arc)
{
	const struct provcap_vertex *vertex = arc->from;

	if (vertex->kind != PROVCAP_NODE_FILE || vertex->changed)
		return false;
	if (vertex->name == arc->to->name)
		return true;
	if (was_asked_for(vertex->name, arc->to))
		return false;

	for (size_t i = 0; i < G_N_ELEMENTS(routine_prefixes); i++) {
		if (g_str_has_prefix(vertex->name, routine_prefixes[i]))
			return true;
	}
	return g_str_has_prefix(vertex->name, "/proc/") &&
	       g_str_has_suffix(vertex->name, "/mounts");
}
