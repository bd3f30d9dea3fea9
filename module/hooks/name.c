// SPDX-License-Identifier: GPL-2.0
/*
 * Changes to names. The path_* hook knows the mount but comes before the
 * permission check; the vfs_* call that follows at once knows the result but not
 * the mount. So the first leaves a note for the second. A vfs_* call with no
 * note is the kernel's own, such as an overlay's on its upper layer.
 */
#include <linux/namei.h>

#include "compat/compat.h"
#include "flow.h"
#include "hooks.h"
#include "notes.h"

/* The caller of vfs_* holds the mount and the dentries until it returns. */
struct name_call {
	struct path path;
	struct provcap_node node;
};

/* A rename moves its dentries, so the names are copied beforehand. */
struct rename_end {
	struct path parent;
	struct provcap_node node; /* of kind zero if the name is free */
	char name[NAME_MAX + 1];
};

struct rename_call {
	struct rename_end old, new;
	bool exchange;
};

static void note_mount(const struct path *parent, const struct dentry *dentry)
{
	struct provcap_name_note *note;

	if (provcap_in_kernel_thread())
		return;
	note = provcap_note_claim(PROVCAP_NOTE_NAME, current);
	if (note)
		*note = (struct provcap_name_note){ dentry, parent->mnt };
	else
		provcap_event_lose(PROVCAP_EVENT_FILE_UNLINK);
}

static struct vfsmount *take_mount(const struct dentry *dentry)
{
	struct provcap_name_note *note =
		provcap_note_find(PROVCAP_NOTE_NAME, current);
	struct vfsmount *mount;

	if (!note)
		return NULL;
	mount = note->dentry == dentry ? note->mount : NULL;
	provcap_note_release(PROVCAP_NOTE_NAME, current);
	return mount;
}

static bool on_remove(struct name_call *call, void *idmap, struct inode *parent,
		      struct dentry *dentry)
{
	call->path =
		(struct path){ .mnt = take_mount(dentry), .dentry = dentry };
	if (!call->path.mnt || d_is_negative(dentry))
		return false;
	provcap_node_of_dentry(&call->node, dentry);
	return true;
}

static void record_removal(u16 type, const struct name_call *call)
{
	struct provcap_event event;
	struct provcap_text path;

	provcap_event_begin(&event, type);
	path = provcap_path_print(
		&call->path, provcap_event_scratch(&event, PROVCAP_PATH_ROOM));
	path.flags &= ~PROVCAP_VALUE_DELETED;
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &call->node);
	provcap_event_add_text(&event, PROVCAP_FIELD_PATH, path);
	provcap_event_submit(&event);
}

static void on_unlinked(const struct name_call *call)
{
	record_removal(PROVCAP_EVENT_FILE_UNLINK, call);
}

/* The parent is locked, so the name cannot change. */
static void save_end(struct rename_end *end, struct vfsmount *mount,
		     struct dentry *dentry)
{
	end->parent = (struct path){ .mnt = mount, .dentry = dentry->d_parent };
	strscpy(end->name, (const char *)dentry->d_name.name,
		sizeof(end->name));
	end->node.kind = 0;
	if (d_is_positive(dentry))
		provcap_node_of_dentry(&end->node, dentry);
}

static bool on_rename(struct rename_call *call, struct renamedata *rename)
{
	/* An exchange fires the path hook twice, and the right way round last. */
	struct vfsmount *mount = take_mount(rename->old_dentry);

	/* Renaming a file onto itself succeeds, and does nothing. */
	if (!mount ||
	    d_inode(rename->old_dentry) == d_inode(rename->new_dentry))
		return false;
	save_end(&call->old, mount, rename->old_dentry);
	save_end(&call->new, mount, rename->new_dentry);
	call->exchange = rename->flags & RENAME_EXCHANGE;
	return true;
}

static void record_move(const struct rename_end *from,
			const struct rename_end *to, bool replaces)
{
	struct provcap_event event;

	provcap_event_begin(&event, PROVCAP_EVENT_FILE_RENAME);
	provcap_event_add_node(&event, PROVCAP_FIELD_FILE, &from->node);
	provcap_event_add_child_path(&event, PROVCAP_FIELD_PATH, &to->parent,
				     to->name);
	provcap_event_add_child_path(&event, PROVCAP_FIELD_OLD_PATH,
				     &from->parent, from->name);
	if (replaces)
		provcap_event_add_node(&event, PROVCAP_FIELD_REPLACED,
				       &to->node);
	provcap_event_submit(&event);
	provcap_flow_reached(&from->node);
}

static void on_renamed(const struct rename_call *call)
{
	record_move(&call->old, &call->new,
		    call->new.node.kind && !call->exchange);
	if (call->exchange)
		record_move(&call->new, &call->old, false);
}

const struct provcap_site provcap_name_sites[] = {
	PROVCAP_RETURN(vfs_unlink, FILE, struct name_call, on_remove,
		       on_unlinked),
	PROVCAP_RETURN(vfs_rename, FILE, struct rename_call, on_rename,
		       on_renamed),
	PROVCAP_LSM(path_unlink, note_mount),
	PROVCAP_LSM(path_rename, note_mount),
	{},
};
