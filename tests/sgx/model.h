/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Replaces the CPU features that the kernel's SGX driver expects with the model
 * in model.c. Kbuild includes this file before each of the driver's.
 */
#ifndef SGX_MODEL_H
#define SGX_MODEL_H

#include <asm/traps.h>
#include <linux/acpi.h>
#include <linux/io.h>
#include <linux/module.h>
#include <linux/node.h>
#include <linux/suspend.h>
#include <asm/sgx.h>

void model_cpuid(u32 subleaf, u32 *eax, u32 *ebx, u32 *ecx, u32 *edx);
extern u64 model_signer[4];

#undef cpu_feature_enabled
#define cpu_feature_enabled(bit)                                    \
	((bit) == X86_FEATURE_SGX || (bit) == X86_FEATURE_SGX_LC || \
	 boot_cpu_has(bit))
#define cpuid_count(leaf, ...) model_cpuid(__VA_ARGS__)
#undef wrmsrl
#define wrmsrl(msr, value) \
	(model_signer[(msr)-MSR_IA32_SGXLEPUBKEYHASH0] = (value))
#define wrmsrq wrmsrl

/*
 * Stub out what a module cannot do, and what the built-in driver has already
 * done.
 */
#undef CONFIG_X86_SGX_KVM
#undef EXPORT_SYMBOL_GPL
#define EXPORT_SYMBOL_GPL(symbol)
#undef EXPORT_SYMBOL_FOR_MODULES
#define EXPORT_SYMBOL_FOR_MODULES(symbol, modules)
#define node_devices ((struct node *[1]){})
#define sysfs_update_group(object, group) ((void)(object), 0)
#undef phys_to_target_node
#define phys_to_target_node(address) 0

/* These replace the driver's encls.h, which its include guard keeps out. */
#define _X86_ENCLS_H
#define ENCLS_TRAPNR(result) ((result) & ~SGX_ENCLS_FAULT_FLAG)
#define ENCLS_WARN(result, name) WARN_ONCE(result, name " gave %d\n", result)
#define GENERAL_FAULT (SGX_ENCLS_FAULT_FLAG | X86_TRAP_GP)
#define encls_faulted(result) ((result)&SGX_ENCLS_FAULT_FLAG)
#define encls_failed(result) ((result) != 0)

int __ecreate(struct sgx_pageinfo *info, void *secs);
int __eadd(struct sgx_pageinfo *info, void *page);
int __eextend(void *secs, void *chunk);
int __einit(void *sigstruct, void *token, void *secs);
int __eremove(void *page);
int __edbgrd(void *address, void *word);
int __edbgwr(void *address, void *word);

/*
 * The tests never fill the EPC and do not use SGX2, so the instructions for
 * those fault.
 */
static inline int model_lacks(const void *first, ...)
{
	return GENERAL_FAULT;
}

#define __epa(page) 0
#define __etrack model_lacks
#define __eldu model_lacks
#define __eblock model_lacks
#define __ewb model_lacks
#define __emodpr model_lacks
#define __emodt model_lacks
#define __eaug model_lacks
#define __eupdatesvn() model_lacks(NULL)

#endif
