// SPDX-License-Identifier: GPL-2.0
/*
 * Recognises the cgroup paths that container runtimes use, and extracts the
 * container's id from them.
 */
#include "cgroup_name.h"

/* A container that is nested deeper counts as part of the one around it. */
#define DEPTH_MAX 4

/*
 * Each alternative matches whole path components, and captures the id. An empty
 * second group means that the id is also the container's name. The match that
 * starts first wins, and then the alternative that is listed first. So an
 * alternative that looks at a container's inner cgroups must not start earlier
 * in the path than one that matches the container itself.
 */
static const char container_pattern[] =
	"(?|"
	/* Docker, containerd, CRI-O, Podman and Kata, under either driver. */
	"/(?:docker-|cri-containerd-|nerdctl-|crio-|libpod-payload-|libpod-|kata_)"
	"([0-9a-f]{64})(?:\\.scope)?"
	/* Directly below libpod_parent, a bare id is that of a Podman pod. */
	"|(?<!/libpod_parent)/([0-9a-f]{64})(?:\\.scope)?"
	/* systemd's SLICE:PREFIX:ID, which the cgroupfs driver takes literally. */
	"|/[^/:]*\\.slice:[a-z-]+:([^/]+?)(?:\\.scope)?"
	/* The steps of a build by BuildKit or Buildah. */
	"|(?<=/buildkit)/([0-9a-z]{25})"
	"|/(?:docker|buildkit)-([0-9a-z]{25})\\.scope"
	"|/(?:crun-|runc-)?(buildah-buildah[0-9]+)(?:\\.scope)?"
	/* Garden, which sorts containers into good and bad to throttle them. */
	"|/garden/(?:good/|bad/)?(?!(?:good|bad)(?:/|$))([^/]+)"
	"|/((?:apptainer|singularity)-[0-9]+)\\.scope"
	/*
	 * Any other cgroup in a Kubernetes pod, except that of CRI-O's monitor.
	 */
	"|/(?:[a-z-]*kubepods[a-z-]*-)?pod[0-9a-f_-]{32,36}(?:\\.slice)?"
	"/(?![^/]*(?:conmon|[0-9a-f]{64}))([^/]+)"
	/* LXC, nspawn and machined, where the id is the name. */
	"|/lxc\\.payload[./]([^/]+)()|^/lxc/([^/]+)()"
	"|/systemd-nspawn@([^/]+)\\.service()"
	"|/machine-(?!qemu)([^/]+)\\.scope()"
	"|(?<=/machine\\.slice)/([^/]+)\\.scope/payload()"
	")(?=/|$)";

/* systemd escapes the dashes in a name. */
static char *unescape(const char *name)
{
	g_auto(GStrv) parts = g_strsplit(name, "\\x2d", -1);

	return g_strjoinv("-", parts);
}

/*
 * Returns the outermost container that holds the cgroup @path, with its id
 * filled in, or NULL. A container can give its inner cgroups any names, so only
 * this match can be a container of the host's runtimes.
 */
struct provcap_container *provcap_container_of_cgroup(const char *path)
{
	static GRegex *pattern;
	g_autoptr(GMatchInfo) match = NULL;
	struct provcap_container *container;
	g_autofree char *id = NULL;
	int end;

	if (!pattern)
		pattern = g_regex_new(container_pattern,
				      G_REGEX_RAW | G_REGEX_DOLLAR_ENDONLY, 0,
				      NULL);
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

static char *name_or_short_id(const struct provcap_container *container)
{
	return g_strdup(container->details[PROVCAP_CONTAINER_NAME]) ?:
		       g_strndup(container->details[PROVCAP_CONTAINER_ID],
				 PROVCAP_CONTAINER_SHORT_ID);
}

static int depth_of(const struct provcap_container *container)
{
	int depth = 1;

	for (const char *c = container->details[PROVCAP_CONTAINER_ID]; *c; c++)
		depth += *c == '/';
	return depth;
}

/*
 * Returns the next container on the way from @outer down to its cgroup @path,
 * or NULL. All that is known of it was chosen by @outer, so its id and its name
 * both start with those of @outer. It runs in the same pod.
 */
struct provcap_container *
provcap_container_inside(const struct provcap_container *outer,
			 const char *path)
{
	struct provcap_container *container, *match;
	g_autofree char *outer_name = NULL;
	g_autofree char *name = NULL;

	if (depth_of(outer) >= DEPTH_MAX)
		return NULL;
	match = provcap_container_of_cgroup(path + strlen(outer->cgroup));
	if (!match)
		return NULL;

	outer_name = name_or_short_id(outer);
	name = name_or_short_id(match);
	container = provcap_container_new();
	container->cgroup = g_strconcat(outer->cgroup, match->cgroup, NULL);
	container->details[PROVCAP_CONTAINER_ID] =
		g_strconcat(outer->details[PROVCAP_CONTAINER_ID], "/",
			    match->details[PROVCAP_CONTAINER_ID], NULL);
	container->details[PROVCAP_CONTAINER_NAME] =
		g_strconcat(outer_name, "/", name, NULL);
	container->details[PROVCAP_CONTAINER_POD] =
		g_strdup(outer->details[PROVCAP_CONTAINER_POD]);
	container->details[PROVCAP_CONTAINER_NAMESPACE] =
		g_strdup(outer->details[PROVCAP_CONTAINER_NAMESPACE]);
	provcap_container_unref(match);
	return container;
}

/* Whether the container with the cgroup @path was made for the kubelet. */
bool provcap_cgroup_is_in_pod(const char *path)
{
	return strstr(path, "kubepods") || strstr(path, "cri-containerd") ||
	       strstr(path, "/crio-");
}

/* Returns the user to whom systemd has delegated the cgroup @path, or 0. */
uid_t provcap_cgroup_user(const char *path)
{
	const char *manager = strstr(path, "/user@");

	return manager ? strtoul(manager + strlen("/user@"), NULL, 10) : 0;
}
