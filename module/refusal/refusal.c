// SPDX-License-Identifier: GPL-2.0
/*
 * Stands in for the module on a kernel that it cannot be built for, and refuses to load.
 *
 * If a module fails to build, DKMS fails the installation of that kernel, before its initial
 * RAM disk is made. So dkms-build gives DKMS this instead.
 */
#include <linux/module.h>

#include "reason.h" /* written by dkms-build */

static int __init refuse(void)
{
	pr_err("provcap: the module could not be built for this kernel (%s): see make.log under /var/lib/dkms/provcap\n",
	       REASON);
	return -EOPNOTSUPP;
}

module_init(refuse);

MODULE_DESCRIPTION("Stand-in for provcap on an unsupported kernel");
MODULE_INFO(refusal, REASON);
MODULE_LICENSE("GPL");
