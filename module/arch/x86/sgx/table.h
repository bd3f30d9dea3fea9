/* SPDX-License-Identifier: GPL-2.0 */
/*
 * The live enclaves. One open file of the SGX driver is one enclave, and its key is
 * that file's private data, which is only ever compared.
 */
#ifndef PROVCAP_SGX_TABLE_H
#define PROVCAP_SGX_TABLE_H

#include <linux/fs.h>
#include <provcap/enclave.h>

/* The driver's, or NULL while none is known. */
extern const struct file_operations *provcap_enclave_operations;
/* What comes before its functions' names for a kprobe: "module:", if it is one. */
extern char provcap_sgx_symbol_prefix[];

static inline bool provcap_is_enclave(const struct file *file)
{
	return file->f_op == READ_ONCE(provcap_enclave_operations);
}

int provcap_enclaves_start(void);
void provcap_enclaves_stop(void);

/* Any context, with the enclave's file held. */
bool provcap_enclave_open(const struct file *file);
void provcap_enclave_close(const void *key);
struct provcap_enclave *provcap_enclave_find(const void *key);
struct provcap_node provcap_enclave_node(const void *key);

int provcap_enclave_next(struct provcap_enclave_next *next);

/* In read.c. */
int provcap_enclave_read(struct provcap_enclave_read *read);

#endif
