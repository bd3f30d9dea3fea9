// SPDX-License-Identifier: GPL-2.0
/* Lists the system files that a readable trace leaves out. */
#include "routine.h"

/* Programs read these only in order to run. */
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

/* A file that the command line names is not routine: think of "cp /etc/passwd copy". */
static bool was_asked_for(const char *path,
			  const struct provcap_graph_node *reader)
{
	const char *name = strrchr(path, '/');

	return name && reader->command && strstr(reader->command, name + 1);
}

/*
 * Whether a readable trace can leave out @edge. Its source must be a file that nothing in the
 * journal has changed, and be either a system file or the program of the process itself.
 */
bool provcap_edge_is_routine(const struct provcap_graph_edge *edge)
{
	const struct provcap_graph_node *node = edge->from;

	if (node->kind != PROVCAP_NODE_FILE || node->changed || edge->inferred)
		return false;
	if (node->name == edge->to->name)
		return true;
	if (was_asked_for(node->name, edge->to))
		return false;

	for (size_t i = 0; i < G_N_ELEMENTS(routine_prefixes); i++) {
		if (g_str_has_prefix(node->name, routine_prefixes[i]))
			return true;
	}
	return g_str_has_prefix(node->name, "/proc/") &&
	       g_str_has_suffix(node->name, "/mounts");
}
