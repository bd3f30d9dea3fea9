// SPDX-License-Identifier: GPL-2.0
/* Detects that shmem_file_setup() takes a vma_flags_t, as it does since Linux 7.0. */
#include <linux/shmem_fs.h>

struct file *(*probe)(const char *, loff_t, vma_flags_t) = shmem_file_setup;
