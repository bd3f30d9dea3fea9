// SPDX-License-Identifier: GPL-2.0
/*
 * Reads the memory of a debug enclave, for the ioctl READ_ENCLAVE.
 *
 * The caller passes an open /proc/PID/mem. Opening that file has passed all of
 * ptrace's access checks, and has bound it to one address space. We read as
 * that file would, but first test that the address is in an enclave, and hold
 * the mmap lock across both the test and the read.
 */
#include <linux/file.h>
#include <linux/magic.h>
#include <linux/sched/mm.h>
#include <linux/sched/signal.h>
#include <linux/sizes.h>
#include <linux/slab.h>
#include <linux/uaccess.h>

#include "compat/compat.h"
#include "flow/flow.h"
#include "table.h"

/* How far one ioctl searches for the end of a hole, a range with no pages. */
#define HOLE_SEARCH_MAX SZ_256M

static const struct {
	const char *name;
	int error;
} outcomes[] = {
	[PROVCAP_READ_COMPLETE] = { "complete", 0 },
	[PROVCAP_READ_NO_ACCESS] = { "no access", -EBADF },
	[PROVCAP_READ_GONE] = { "gone", -ESRCH },
	[PROVCAP_READ_NOT_ENCLAVE] = { "not an enclave", -ENXIO },
	[PROVCAP_READ_NOT_DEBUG] = { "not a debug enclave", -EACCES },
	[PROVCAP_READ_HOLE] = { "hole", -EIO },
	[PROVCAP_READ_FORBIDDEN] = { "forbidden", -EIO },
};

static unsigned long next_page(unsigned long address)
{
	return (address & PAGE_MASK) + PAGE_SIZE;
}

static unsigned long find_hole_end(struct vm_area_struct *vma,
				   unsigned long address)
{
	unsigned long end = min(vma->vm_end, address + HOLE_SEARCH_MAX);
	char byte;

	do {
		address = next_page(address);
		cond_resched();
	} while (address < end &&
		 vma->vm_ops->access(vma, address, &byte, 1, 0) == -EFAULT);
	return address;
}

/*
 * Copy @size bytes from one page. If access() fails, it does not say how much
 * it had copied. So after a failure we go on one word at a time, to find the
 * exact address that cannot be read.
 */
static enum provcap_read_outcome copy(struct vm_area_struct *vma,
				      struct provcap_enclave_read *read,
				      char *buffer, int size)
{
	for (int step = size; size;) {
		unsigned long address = read->address + read->length;
		int word =
			min_t(int, size, sizeof(long) - address % sizeof(long));
		int result = vma->vm_ops->access(
			vma, address, buffer + read->length, step ?: word, 0);

		if (result > 0) {
			read->length += result;
			size -= result;
		} else if (result == -EFAULT) {
			read->resume = find_hole_end(vma, address);
			return PROVCAP_READ_HOLE;
		} else if (!step) {
			read->resume = next_page(address);
			return PROVCAP_READ_FORBIDDEN;
		}
		step = 0;
	}
	return PROVCAP_READ_COMPLETE;
}

/*
 * The caller holds the mmap lock. If the enclave is not in the table, we cannot
 * tell whether it is a debug enclave, and leave that check to the driver.
 */
static enum provcap_read_outcome read_page(struct mm_struct *mm,
					   struct provcap_enclave_read *read,
					   char *buffer, u64 left)
{
	unsigned long address = read->address + read->length;
	struct vm_area_struct *vma = vma_lookup(mm, address);
	const struct provcap_enclave *enclave;
	struct provcap_node node;

	if (!vma || !vma->vm_file || !provcap_is_enclave(vma->vm_file))
		return PROVCAP_READ_NOT_ENCLAVE;
	node = provcap_enclave_node(vma->vm_file->private_data);
	if (read->length && memcmp(&node, &read->enclave, sizeof(node)))
		return PROVCAP_READ_NOT_ENCLAVE;
	read->enclave = node;
	enclave = provcap_enclave_find(vma->vm_file->private_data);
	if (enclave && !(READ_ONCE(enclave->state) & PROVCAP_ENCLAVE_DEBUG))
		return PROVCAP_READ_NOT_DEBUG;
	return copy(vma, read, buffer,
		    min_t(u64, left, next_page(address) - address));
}

/*
 * The address space is pinned and locked for one page at a time, so that its
 * process can exit during a long read.
 */
static enum provcap_read_outcome read_pages(struct mm_struct *mm,
					    struct provcap_enclave_read *read,
					    char *buffer, u64 wanted)
{
	enum provcap_read_outcome outcome = PROVCAP_READ_COMPLETE;

	while (!outcome && read->length < wanted) {
		if (!mm || !mmget_not_zero(mm))
			return PROVCAP_READ_GONE;
		if (mmap_read_lock_killable(mm)) {
			outcome = PROVCAP_READ_GONE;
		} else {
			outcome = read_page(mm, read, buffer,
					    wanted - read->length);
			mmap_read_unlock(mm);
		}
		mmput_async(mm);
		cond_resched();
	}
	return outcome;
}

static bool may_read(struct file *file, loff_t address, size_t size)
{
	return file && file->f_mode & FMODE_READ &&
	       file_inode(file)->i_sb->s_magic == PROC_SUPER_MAGIC &&
	       compat_function_is(file->f_op->read, "mem_read") &&
	       !rw_verify_area(READ, file, &address, size);
}

static void record_read(const struct provcap_enclave_read *read)
{
	struct provcap_event event;

	preempt_disable();
	provcap_event_begin(&event, read->length ?
					    PROVCAP_EVENT_ENCLAVE_READ :
					    PROVCAP_EVENT_ENCLAVE_REFUSE);
	if (read->enclave.kind)
		provcap_event_add_node(&event, PROVCAP_FIELD_ENCLAVE,
				       &read->enclave);
	provcap_event_add_number(&event, PROVCAP_FIELD_ADDRESS, read->address);
	provcap_event_add_number(&event, PROVCAP_FIELD_LENGTH, read->length);
	provcap_event_add_string(&event, PROVCAP_FIELD_OUTCOME,
				 outcomes[read->outcome].name);
	provcap_event_submit(&event);
	provcap_flow_task_received(current);
	preempt_enable();
}

/* The read is recorded before any data is copied to the caller. */
int provcap_enclave_read(struct provcap_enclave_read *read)
{
	u64 wanted = read->length;
	struct file *file;
	char *buffer;
	int error;

	if (!wanted || read->address + wanted < wanted)
		return -EINVAL;
	if (wanted > PROVCAP_ENCLAVE_READ_MAX)
		return -E2BIG;
	buffer = kvmalloc(wanted, GFP_KERNEL);
	if (!buffer)
		return -ENOMEM;
	read->length = read->resume = 0;
	memset(&read->enclave, 0, sizeof(read->enclave));
	file = fget(read->mem_fd);
	read->outcome =
		may_read(file, read->address, wanted) ?
			read_pages(file->private_data, read, buffer, wanted) :
			PROVCAP_READ_NO_ACCESS;
	if (file)
		fput(file);
	record_read(read);
	error = read->length ? 0 : outcomes[read->outcome].error;
	if (copy_to_user(u64_to_user_ptr(read->buffer), buffer, read->length))
		error = -EFAULT;
	kvfree_sensitive(buffer, wanted);
	return error;
}
