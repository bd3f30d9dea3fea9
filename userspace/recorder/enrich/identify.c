// SPDX-License-Identifier: GPL-2.0
/*
 * Finds the outermost container of a cgroup, and decides whose files may name
 * it: root's, or those of the user to whom the cgroup is delegated.
 */
#include <sys/stat.h>

#include "cgroup_name.h"
#include "identify.h"
#include "metadata.h"

/*
 * A user can make cgroups without end, and files that are slow to parse. So all
 * users' files get a tenth of the recorder's time, and up to a second at once.
 */
#define USER_SHARE 10
#define USER_CREDIT (10LL * G_USEC_PER_SEC)

/*
 * By default containerd uses the cgroup /NAMESPACE/NAME. Any cgroup could look
 * like that, so it counts only if containerd has a bundle of that name.
 */
static struct provcap_container *
match_bundle(const struct provcap_folders *folders, const char *path)
{
	g_auto(GStrv) parts = g_strsplit(path, "/", 4);
	struct provcap_container *container;

	if (g_strv_length(parts) < 3 ||
	    !provcap_metadata_has_bundle(folders, parts[1], parts[2]))
		return NULL;
	container = provcap_container_new();
	container->cgroup = g_strdup_printf("/%s/%s", parts[1], parts[2]);
	container->details[PROVCAP_CONTAINER_ID] = g_strdup(parts[2]);
	return container;
}

static bool made_by_root(const char *cgroup)
{
	g_autofree char *path = g_strconcat("/sys/fs/cgroup", cgroup, NULL);
	struct stat status;

	return !stat(path, &status) && !status.st_uid;
}

/*
 * Whether a user has named a cgroup after one of root's containers. Root's own
 * runtime can also be told to put a container below a user's cgroup, and then
 * @container gets its details here.
 */
static bool is_imitation(const struct provcap_folders *folders,
			 struct provcap_container *container)
{
	struct provcap_container *real = provcap_container_copy(container);
	bool imitation = provcap_metadata_fill(real, folders, 0) &&
			 !made_by_root(container->cgroup);

	if (!imitation)
		provcap_container_merge(container, real);
	provcap_container_unref(real);
	return imitation;
}

static void fill(struct provcap_identifier *identifier,
		 struct provcap_container *container)
{
	uid_t user = provcap_cgroup_user(container->cgroup);
	gint64 start = g_get_monotonic_time();

	if (!provcap_container_lacks_names(container) ||
	    (user && identifier->paid_until > start))
		return;
	provcap_metadata_fill(container, &identifier->folders, user);
	if (user)
		identifier->paid_until =
			MAX(identifier->paid_until, start - USER_CREDIT) +
			USER_SHARE * (g_get_monotonic_time() - start);
}

/* Returns the outermost container that holds the cgroup @path, or NULL. */
struct provcap_container *
provcap_identify(struct provcap_identifier *identifier, const char *path)
{
	struct provcap_container *container =
		match_bundle(&identifier->folders, path) ?:
			provcap_container_of_cgroup(path);

	if (!container)
		return NULL;
	if (provcap_cgroup_user(container->cgroup) &&
	    is_imitation(&identifier->folders, container)) {
		provcap_container_unref(container);
		return NULL;
	}
	fill(identifier, container);
	return container;
}

/* Look for the details that @container lacks. Returns whether it gained any. */
bool provcap_identify_again(struct provcap_identifier *identifier,
			    struct provcap_container *container)
{
	struct provcap_container *later = provcap_container_copy(container);
	bool gained;

	fill(identifier, later);
	gained = provcap_container_merge(container, later);
	provcap_container_unref(later);
	return gained;
}

/* A nested container's name is made from its outer one's, and is all it gets. */
bool provcap_container_lacks_names(const struct provcap_container *container)
{
	char *const *details = container->details;

	if (provcap_container_is_nested(container))
		return false;
	if (details[PROVCAP_CONTAINER_POD])
		return !details[PROVCAP_CONTAINER_LABELS] &&
		       provcap_cgroup_is_in_pod(container->cgroup);
	return !details[PROVCAP_CONTAINER_NAME] ||
	       provcap_cgroup_is_in_pod(container->cgroup);
}
