/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Mirrors the start of struct nameidata, the state of a path lookup.
 *
 * That structure is private to fs/namei.c, but a task points to its current one. It is
 * the only place that has the path of an inode whose permission is being checked. This
 * declaration agrees with Linux 5.10 to 7.3, unless structure layouts are randomized.
 */
#ifndef PROVCAP_LOOKUP_LAYOUT_H
#define PROVCAP_LOOKUP_LAYOUT_H

#include <linux/delayed_call.h>
#include <linux/fs.h>
#include <linux/namei.h>
#include <linux/sched.h>

#include "features.h"

/* The @last_type of a lookup that has read no component yet. */
#define COMPAT_LAST_ROOT 1

struct compat_lookup {
	struct path path; /* how far the lookup has come */
	struct qstr last; /* the component that it has read last */
	struct path root;
	struct inode *inode; /* that of @path */
	unsigned int flags;
#ifndef HAVE_LOOKUP_STATE_IN_FLAGS
	unsigned int state;
#endif
#ifdef HAVE_MAPLE_TREE /* which came one release after this member */
	unsigned int next_seq;
#endif
	unsigned int seq, m_seq, r_seq;
	int last_type;
	unsigned int depth; /* how many symbolic links it is inside */
	int total_link_count;
	struct compat_lookup_link {
		struct path link;
		struct delayed_call done;
		const char *name;
		unsigned int seq;
	} * stack, internal[2];
	struct filename *name; /* the kernel's copy of the whole path */
};

/*
 * The lookup in which the current task has come to @inode, or NULL. A lookup that has
 * ended keeps its inode and has no path, as while O_TMPFILE checks its directory.
 */
static inline const struct compat_lookup *
compat_lookup_at(const struct inode *inode)
{
	const struct compat_lookup *lookup = (void *)current->nameidata;

	if (IS_ENABLED(CONFIG_RANDSTRUCT) || !lookup ||
	    lookup->inode != inode || !lookup->path.dentry)
		return NULL;
	return lookup;
}

/*
 * The components that @lookup has yet to read, or NULL if they are not all in its own
 * path, because it is inside a symbolic link.
 */
static inline const char *compat_lookup_rest(const struct compat_lookup *lookup)
{
	const char *last = (const char *)lookup->last.name;
	const char *rest;

	/* The second test also confirms that @name is where we expect it. */
	if (lookup->depth || lookup->stack != lookup->internal)
		return NULL;
	rest = lookup->name->name;
	if (lookup->last_type != COMPAT_LAST_ROOT) {
		if (last < rest || last >= rest + strlen(rest))
			return NULL;
		rest = strchrnul(last, '/');
	} else if (lookup->total_link_count) {
		return NULL;
	}
	return rest + strspn(rest, "/");
}

#endif
