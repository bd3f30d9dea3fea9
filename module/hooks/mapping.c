// SPDX-License-Identifier: GPL-2.0
/*
 * Records memory mappings of files, and memory that becomes executable.
 *
 * In the kernel, every kind of shared memory is a mapping of a file, even if
 * the file has no name. These hooks run under the mmap lock, after the address
 * space has been changed.
 */
#include <linux/mm.h>
#include <linux/perf_event.h>

#include "compat/compat.h"
#include "device/exec_files.h"
#include "flow/flow.h"
#include "flow/sharing.h"
#include "hooks.h"

/*
 * The most mappings that an unmap searches. In a process that has more, a
 * shared mapping is taken to last until exec or exit.
 */
#define MAPPINGS_SEARCHED_MAX 1024

static bool is_shared(const struct vm_area_struct *vma)
{
	return vma->vm_flags & VM_MAYSHARE;
}

static bool identify_file(struct provcap_object *object,
			  const struct vm_area_struct *vma)
{
	return vma->vm_file &&
	       provcap_object_of_file(object, vma->vm_file, PROVCAP_IN) &&
	       object->type == PROVCAP_OBJECT_FILE;
}

static u64 private_mapping_key(struct task_struct *task,
			       const struct provcap_node *file)
{
	struct provcap_node process = provcap_task_node(task);

	return provcap_dedup_key_of_pair(PROVCAP_EVENT_FILE_MAP, &process,
					 file);
}

/*
 * Keep a private mapping of @file from being recorded. The record of an exec
 * already implies the mappings of its program and loader.
 */
void provcap_imply_mapping(const struct provcap_node *file)
{
	provcap_dedup_add(private_mapping_key(current, file));
}

/*
 * A private mapping is recorded once for each process and file, since a library
 * is mapped in several pieces.
 */
void provcap_record_mapping(struct task_struct *task,
			    const struct vm_area_struct *vma)
{
	bool writes = is_shared(vma) && vma->vm_flags & VM_WRITE;
	struct provcap_object object;
	struct provcap_event event;
	u64 key;

	if (!identify_file(&object, vma))
		return;
	/* Code in an enclave can read all the memory of the process that runs it. */
	writes |= object.node.kind == PROVCAP_NODE_ENCLAVE;
	key = private_mapping_key(task, &object.node);
	/* The process may have mapped an earlier file that had the same identity. */
	if (provcap_is_unstable(file_user_path(vma->vm_file)->dentry->d_sb))
		key ^= compat_inode_changed(file_inode(vma->vm_file));
	if (!is_shared(vma) && provcap_dedup_seen(key))
		return;

	if (writes)
		provcap_sharing_map_to_write(task,
					     provcap_flow_key(&object.node));
	else
		provcap_sharing_map_to_read(
			task, provcap_flow_key(&object.node), vma->vm_file);
	provcap_event_begin_for(&event, PROVCAP_EVENT_FILE_MAP, task);
	if (writes)
		event.header.flags |= PROVCAP_RECORD_TWO_WAY;
	provcap_event_add_object(&event, &object);
	provcap_event_add_string(&event, PROVCAP_FIELD_ACCESS,
				 writes ? "rw" : "r");
	provcap_event_add_string(&event, PROVCAP_FIELD_SHARING,
				 is_shared(vma) ? "shared" : "private");
	/* A mapping that is restated has no record of an open before it. */
	if (task != current)
		provcap_event_add_changed(&event, PROVCAP_FIELD_CHANGED,
					  vma->vm_file);
	if (provcap_event_submit(&event) && !is_shared(vma))
		provcap_dedup_add(key);

	provcap_flow_task_received(task);
	if (writes)
		provcap_flow_node_received(&object.node, true);
}

/*
 * Whether an executable mapping is worth a record. Loading a library also maps
 * a file as executable, and that is routine.
 */
static bool is_unusual_code(const struct vm_area_struct *vma)
{
	const struct file *file = vma->vm_file;

	return vma->vm_flags & VM_EXEC &&
	       (!file || !file_inode(file)->i_nlink ||
		vma->vm_flags & VM_WRITE || provcap_in_syscall(mprotect) ||
		provcap_in_syscall(pkey_mprotect));
}

static void record_code(const struct vm_area_struct *vma)
{
	static const char *const accesses[] = { "x", "rx", "wx", "rwx" };
	struct provcap_node process = provcap_task_node(current);
	unsigned int access = vma->vm_flags & (VM_READ | VM_WRITE);
	struct provcap_object object;
	struct provcap_event event;
	u64 key;

	/* A JIT compiler does this to the same pages again and again. */
	key = provcap_dedup_key(PROVCAP_EVENT_MEMORY_EXECUTABLE, &process,
				(vma->vm_start | access) ^
					ror64(vma->vm_end - vma->vm_start, 32));
	if (provcap_dedup_seen(key))
		return;

	provcap_event_begin(&event, PROVCAP_EVENT_MEMORY_EXECUTABLE);
	if (identify_file(&object, vma))
		provcap_event_add_object(&event, &object);
	provcap_event_add_number(&event, PROVCAP_FIELD_ADDRESS, vma->vm_start);
	provcap_event_add_number(&event, PROVCAP_FIELD_LENGTH,
				 vma->vm_end - vma->vm_start);
	provcap_event_add_string(&event, PROVCAP_FIELD_ACCESS,
				 accesses[access]);
	if (provcap_event_submit(&event))
		provcap_dedup_add(key);
}

static void record_new_mapping(struct vm_area_struct *vma)
{
	if (current->in_execve || provcap_in_kernel_thread() ||
	    vma->vm_mm != current->mm)
		return;
	if (vma->vm_file)
		provcap_record_mapping(current, vma);
	if (is_unusual_code(vma))
		record_code(vma);
}

/* The kernel calls this after mmap(), mprotect() and shmat(), and when the heap or a stack grows. */
PROVCAP_FUNCTION_HOOK(perf_event_mmap, (struct vm_area_struct *, vma))
{
	record_new_mapping(vma);
}

/* Older kernels build perf without ftrace. Both mmap() and mprotect() call this too. */
PROVCAP_FUNCTION_HOOK(vma_set_page_prot, (struct vm_area_struct *, vma))
{
	record_new_mapping(vma);
}

static bool still_shares(struct mm_struct *mm, const struct inode *inode)
{
	VMA_ITERATOR(iterator, mm, 0);
	struct vm_area_struct *vma;

	if (mm->map_count > MAPPINGS_SEARCHED_MAX)
		return true;
	for_each_vma(iterator, vma) {
		if (vma->vm_file && is_shared(vma) &&
		    file_inode(vma->vm_file) == inode)
			return true;
	}
	return false;
}

/*
 * @first is the first of the mappings that are being removed, and is already
 * out of the address space's tree. The others are not examined. That is safe,
 * because missing the end of a mapping can only add edges.
 */
PROVCAP_FUNCTION_HOOK(unmap_vmas, COMPAT_UNMAP_VMAS_PARAMETERS(unmapped))
{
	struct vm_area_struct *first = compat_first_unmapped(unmapped);
	struct provcap_object object;
	struct provcap_event event;

	if (!first || !is_shared(first) || first->vm_mm != current->mm ||
	    !identify_file(&object, first) ||
	    still_shares(current->mm, file_inode(first->vm_file)))
		return;

	provcap_event_begin(&event, PROVCAP_EVENT_FILE_UNMAP);
	provcap_event_add_object(&event, &object);
	provcap_event_submit(&event);
	/*
	 * The process may have written through the mapping until now, so the
	 * file counts as having new data, even if nobody maps it any longer.
	 */
	provcap_flow_node_received(&object.node, false);
}

#define MAPPINGS PROVCAP_FOR(EVENT(FILE_MAP), EVENT(MEMORY_EXECUTABLE))

const struct provcap_site provcap_mapping_sites[] = {
	{ PROVCAP_FUNCTION(perf_event_mmap), MAPPINGS, .optional = true },
	{ PROVCAP_FUNCTION(vma_set_page_prot), MAPPINGS, .fallback = true },
	{ PROVCAP_FUNCTION(unmap_vmas), PROVCAP_FOR(EVENT(FILE_UNMAP)) },
	{},
};
