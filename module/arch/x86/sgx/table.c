// SPDX-License-Identifier: GPL-2.0
/* Keeps the table of live SGX enclaves, and finds the SGX driver. */
#include <linux/file.h>
#include <linux/module.h>
#include <linux/vmalloc.h>

#include "compat/compat.h"
#include "object/opaque_id.h"
#include "table.h"

/*
 * A slot is claimed by setting its key, and freed by clearing it. In between,
 * only the hooks on the driver's ioctls write to the slot. The driver runs one
 * ioctl at a time for each enclave, so they need no lock.
 */
static struct {
	const void *keys[PROVCAP_ENCLAVE_SLOTS];
	struct provcap_enclave enclaves[PROVCAP_ENCLAVE_SLOTS];
} * table;

static atomic64_t last_serial;
static const struct file_operations *held_operations;

const struct file_operations *provcap_enclave_operations __read_mostly;
char provcap_sgx_symbol_prefix[MODULE_NAME_LEN + 1];

/*
 * @serial tells apart enclaves that have the same address in turn. An enclave
 * that is not in the table has none, so a later one may get the same node.
 */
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

/*
 * Returns NULL for an enclave that was opened before the module was loaded, or
 * while the table was full.
 */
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

/*
 * Copy out the next enclave, without a lock. The copy is used only if the slot
 * had the same serial number before and after it was made.
 */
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

/*
 * Any file could be at this path, so the driver is recognized by the name of
 * its ioctl method.
 */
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
