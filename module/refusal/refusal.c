// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the module on a kernel that it cannot be built for, and refuses to load.
 *
 * If a module fails to build, DKMS fails the installation of that kernel, before its initial
 * RAM disk is made. So dkms-build gives DKMS this instead.
 */
#include <linux/module.h>

static int __init refuse(void)
{
	pr_err("provcap: the module could not be built for this kernel: see make.log under /var/lib/dkms/provcap\n");
	return -EOPNOTSUPP;
}

module_init(refuse);

MODULE_DESCRIPTION("Stand-in for provcap on an unsupported kernel");
MODULE_LICENSE("GPL");
