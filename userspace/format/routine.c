// SPDX-License-Identifier: GPL-2.0
#include "routine.h"

/* What programs read merely in order to run. */
static const char *const routine_prefixes[] = {
	"/etc/gai.conf",
	"/etc/group",
	"/etc/host.conf",
	"/etc/hosts",
	"/etc/ld.so.cache",
	"/etc/locale.alias",
	"/etc/mime.types",
	"/etc/nsswitch.conf",
	"/etc/python3",
	"/etc/resolv.conf",
	"/etc/ssl/openssl.cnf",
	"/lib/",
	"/lib64/",
	"/sys/",
	"/usr/lib/",
	"/usr/lib64/",
	"/usr/share/",
};

/*
 * Whether a readable trace can leave out @arc: it is from a system file that nothing in the
 * journal has changed, or the program that a process's own line already names.
 */
bool provcap_arc_is_routine(const struct provcap_arc *arc)
{
	const struct provcap_vertex *vertex = arc->from;

	if (vertex->kind != PROVCAP_NODE_FILE || vertex->in)
		return false;
	if (vertex->name == arc->to->name)
		return true;

	for (size_t i = 0; i < G_N_ELEMENTS(routine_prefixes); i++) {
		if (g_str_has_prefix(vertex->name, routine_prefixes[i]))
			return true;
	}
	return g_pattern_match_simple("/proc/*/mounts", vertex->name) ||
	       !strcmp(vertex->name, "/proc/filesystems");
}
