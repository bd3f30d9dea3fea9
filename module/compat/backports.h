/* SPDX-License-Identifier: GPL-2.0 */
/* Defines, under their usual names, the helpers and constants that kernels before 6.1 may lack. */
#ifndef PROVCAP_BACKPORTS_H
#define PROVCAP_BACKPORTS_H

#include <linux/blkdev.h>
#include <linux/fs.h>
#include <linux/kprobes.h>
#include <linux/magic.h>
#include <linux/mm.h>
#include <linux/mount.h>
#include <linux/siphash.h>
#include <uapi/linux/mount.h>

#include "features.h"

#ifdef HAVE_FILEATTR
#include <linux/fileattr.h>
#endif

#ifndef FUSE_SUPER_MAGIC
#define FUSE_SUPER_MAGIC 0x65735546
#endif

#ifndef MOVE_MOUNT_SET_GROUP
#define MOVE_MOUNT_SET_GROUP 0x00000100
#endif

#ifndef siphash_aligned_key_t
#define siphash_aligned_key_t siphash_key_t __aligned(16)
#endif

/* Without the maple tree, the mappings of an address space are a list. */
#ifndef VMA_ITERATOR
#define VMA_ITERATOR(name, mm, address) \
	struct vm_area_struct *name = find_vma(mm, address)
#define for_each_vma(iterator, vma) \
	for (; ((vma) = (iterator)); (iterator) = (vma)->vm_next)
#endif

#ifndef HAVE_VMA_LOOKUP
static inline struct vm_area_struct *vma_lookup(struct mm_struct *mm,
						unsigned long address)
{
	return find_vma_intersection(mm, address, address + 1);
}
#endif

#ifndef HAVE_GET_KRETPROBE
static inline struct kretprobe *
get_kretprobe(struct kretprobe_instance *instance)
{
	return READ_ONCE(instance->rp);
}
#endif

#ifndef HAVE_BDEV_NR_SECTORS
static inline sector_t bdev_nr_sectors(struct block_device *bdev)
{
	return i_size_read(bdev->bd_inode) >> SECTOR_SHIFT;
}
#endif

/* A module cannot ask the security modules again here. They were asked when @file was opened. */
#ifndef HAVE_RW_VERIFY_AREA
static inline int rw_verify_area(int direction, struct file *file,
				 const loff_t *offset, size_t size)
{
	return 0;
}
#endif

#endif
