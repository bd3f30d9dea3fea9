/* SPDX-License-Identifier: GPL-2.0 */
/*
 * Declares what the rest of the module uses of enclaves. x86/sgx/ provides it, and
 * no_enclaves/ does for a kernel that cannot have any.
 */
#ifndef PROVCAP_ARCH_ENCLAVE_H
#define PROVCAP_ARCH_ENCLAVE_H

#include <linux/fs.h>
#include <provcap/enclave.h>

#include "attach/site.h"

int provcap_enclaves_start(void);
void provcap_enclaves_stop(void);

extern const struct provcap_site provcap_enclave_sites[];

/* The file operations of the enclave driver, or NULL while none is known. */
extern const struct file_operations *provcap_enclave_operations;

static inline bool provcap_is_enclave(const struct file *file)
{
	return file->f_op == READ_ONCE(provcap_enclave_operations);
}

/* @key is the private data of an enclave's file, which the caller holds open. */
struct provcap_node provcap_enclave_node(const void *key);

/* The ioctls NEXT_ENCLAVE and READ_ENCLAVE. Process context. */
int provcap_enclave_next(struct provcap_enclave_next *next);
int provcap_enclave_read(struct provcap_enclave_read *read);

#endif
