// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises the cgroup paths that container runtimes use, and extracts the
 * container's id from them.
 */
#include "cgroup_name.h"
#include "metadata.h"

/*
 * Each alternative matches one or two whole path components, and captures the
 * id. An empty second group means that the id is also the container's name.
 */
static const char container_pattern[] =
	"(?|"
	/* Docker, containerd, CRI-O and Podman, under either cgroup driver. */
	"/(?:docker-|cri-containerd-|nerdctl-|crio-|libpod-payload-|libpod-"
	"|[^/]*\\.slice:[a-z-]+:)?([0-9a-f]{64})(?:\\.scope)?"
	/*
	 * Any other cgroup in a Kubernetes pod, except that of CRI-O's monitor.
	 */
	"|/(?:kubepods[a-z-]*-)?pod[0-9a-f_-]{32,36}(?:\\.slice)?"
	"/(?![^/]*(?:conmon|[0-9a-f]{64}))([^/]+)"
	/* LXC and nspawn, where the id is the name. */
	"|/lxc\\.payload\\.([^/]+)()|^/lxc/([^/]+)()"
	"|/systemd-nspawn@([^/]+)\\.service()"
	"|/machine-(?!qemu)([^/]+)\\.scope()"
	")(?=/|$)";

/* systemd escapes the dashes in a name. */
static char *unescape(const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "\\x2d", -1);

	return g_strjoinv("-", parts);
}

static struct provcap_container *match_pattern(const char *path)
{
	static GRegex *pattern;
	g_autoptr(GMatchInfo) match = NULL;
	struct provcap_container *container;
	g_autofree char *id = NULL;
	int end;

	if (!pattern)
		pattern = g_regex_new(container_pattern, G_REGEX_RAW, 0, NULL);
	if (!g_regex_match(pattern, path, 0, &match))
		return NULL;

	container = provcap_container_new();
	g_match_info_fetch_pos(match, 0, NULL, &end);
	container->cgroup = g_strndup(path, end);
	id = g_match_info_fetch(match, 1);
	container->details[PROVCAP_CONTAINER_ID] = unescape(id);
	if (g_match_info_get_match_count(match) > 2)
		container->details[PROVCAP_CONTAINER_NAME] = unescape(id);
	return container;
}

/*
 * By default containerd uses the cgroup /NAMESPACE/NAME. Any cgroup could look
 * like that, so it counts only if containerd has a bundle of that name.
 */
static struct provcap_container *match_bundle(const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", 4);
	struct provcap_container *container;

	if (g_strv_length(parts) < 3 ||
	    !provcap_metadata_has_bundle(parts[1], parts[2]))
		return NULL;
	container = provcap_container_new();
	container->cgroup = g_strdup_printf("/%s/%s", parts[1], parts[2]);
	container->details[PROVCAP_CONTAINER_ID] = g_strdup(parts[2]);
	return container;
}

/*
 * Returns the container that holds the cgroup @path, with its id filled in, or
 * NULL. A container can give its inner cgroups any names, so only the outermost
 * match is trusted.
 */
struct provcap_container *provcap_container_of_cgroup(const char *path)
{
	return match_bundle(path) ?: match_pattern(path);
}
