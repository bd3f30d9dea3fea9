// SPDX-License-Identifier: GPL-2.0
#include <linux/file.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "object/opaque_id.h"
#include "table.h"

/*
 * A slot is claimed and freed through its key. In between only the hooks of the
 * driver's ioctls write it, and the driver runs one of those at a time.
 */
static struct {
	const void *keys[PROVCAP_ENCLAVE_SLOTS];
	struct provcap_enclave enclaves[PROVCAP_ENCLAVE_SLOTS];
} * table;

static atomic64_t last_serial;
static const struct file_operations *held_operations;

const struct file_operations *provcap_enclave_operations __read_mostly;
char provcap_sgx_symbol_prefix[MODULE_NAME_LEN + 1];

/* With no slot there is no serial, and a later enclave may get the same node. */
static struct provcap_node make_node(const void *key, u64 serial)
{
	return (struct provcap_node){
		.kind = PROVCAP_NODE_ENCLAVE,
		.number = provcap_opaque_id_of_pointer(key),
		.generation = serial,
	};
}

/* Returns false if the table is full. */
bool provcap_enclave_open(const struct file *file)
{
	WRITE_ONCE(provcap_enclave_operations, file->f_op);
	for (int slot = 0; slot < PROVCAP_ENCLAVE_SLOTS; slot++) {
		if (READ_ONCE(table->keys[slot]) ||
		    cmpxchg(&table->keys[slot], NULL, file->private_data))
			continue;
		table->enclaves[slot].node = make_node(
			file->private_data, atomic64_inc_return(&last_serial));
		return true;
	}
	return false;
}

/* NULL for one that is older than the module, or found the table full. */
struct provcap_enclave *provcap_enclave_find(const void *key)
{
	for (int slot = 0; key && slot < PROVCAP_ENCLAVE_SLOTS; slot++) {
		if (READ_ONCE(table->keys[slot]) == key)
			return &table->enclaves[slot];
	}
	return NULL;
}

struct provcap_node provcap_enclave_node(const void *key)
{
	const struct provcap_enclave *enclave = provcap_enclave_find(key);

	return enclave ? enclave->node : make_node(key, 0);
}

void provcap_enclave_close(const void *key)
{
	struct provcap_enclave *enclave = provcap_enclave_find(key);

	if (!enclave)
		return;
	WRITE_ONCE(enclave->node.generation, 0);
	/* Pairs with the smp_rmb() in provcap_enclave_next(). */
	smp_wmb();
	memset(enclave, 0, sizeof(*enclave));
	/* Pairs with the cmpxchg in provcap_enclave_open(). */
	smp_store_release(&table->keys[enclave - table->enclaves], NULL);
}

/* A copy counts only if the slot had the same enclave before and after it. */
int provcap_enclave_next(struct provcap_enclave_next *next)
{
	if (next->reserved)
		return -EINVAL;
	while (next->slot < PROVCAP_ENCLAVE_SLOTS) {
		struct provcap_enclave *live = &table->enclaves[next->slot++];
		u64 serial = READ_ONCE(live->node.generation);
		/* Pairs with the cmpxchg in set_state(). */
		u32 state = smp_load_acquire(&live->state);

		data_race(memcpy(&next->enclave, live, sizeof(*live)));
		next->enclave.state = state;
		/* Pairs with the smp_wmb() in provcap_enclave_close(). */
		smp_rmb();
		if (serial && state & PROVCAP_ENCLAVE_CREATED &&
		    serial == READ_ONCE(live->node.generation))
			return 0;
	}
	memset(&next->enclave, 0, sizeof(next->enclave));
	return -ENOENT;
}

/* The path only suggests a file. What it is, is told by the code behind it. */
static void find_driver(void)
{
	struct file *file =
		filp_open("/dev/sgx_enclave", O_RDONLY | O_NONBLOCK, 0);

	if (IS_ERR(file))
		return;
	if (compat_function_is(file->f_op->unlocked_ioctl, "sgx_ioctl"))
		held_operations = fops_get(file->f_op);
	provcap_enclave_operations = held_operations;
	if (held_operations && held_operations->owner)
		snprintf(provcap_sgx_symbol_prefix,
			 sizeof(provcap_sgx_symbol_prefix),
			 "%s:", module_name(held_operations->owner));
	fput(file);
}

int provcap_enclaves_start(void)
{
	table = vzalloc(sizeof(*table));
	if (!table)
		return -ENOMEM;
	find_driver();
	return 0;
}

void provcap_enclaves_stop(void)
{
	fops_put(held_operations);
	vfree(table);
}
