// SPDX-License-Identifier: GPL-2.0
/*
 * Keeps operation state in tables that are allocated at load, since a hook
 * cannot allocate.
 */
#include <linux/hash.h>
#include <linux/vmalloc.h>

#include "emit/attempts.h"
#include "op_state.h"

/*
 * Each kind of state has a set-associative table. An owner hashes to one set
 * and may use any of its slots. The owner pointers of a set fill two cache
 * lines.
 */
#define WAYS 16

static struct pool {
	unsigned int set_bits;
	size_t state_size;
	const void **owners;
	/*
	 * How many slots of each set are in use, so that an empty set needs no
	 * search.
	 */
	atomic_t *used;
	void *states;
} pools[PROVCAP_OP_KINDS] __read_mostly = {
	[PROVCAP_OP_NAME] = { 8, sizeof(struct provcap_name_state) },
	[PROVCAP_OP_PATH] = { 4, sizeof(struct provcap_path_state) },
	[PROVCAP_OP_MOUNT] = { 4, sizeof(struct provcap_mount_state) },
	[PROVCAP_OP_COPY_UP] = { 6, sizeof(struct provcap_copy_up_state) },
	[PROVCAP_OP_RELAY] = { 9, sizeof(struct provcap_relay_state) },
	[PROVCAP_OP_ENCLAVE] = { 5, sizeof(struct provcap_enclave_state) },
	[PROVCAP_OP_CREATE] = { 3, sizeof(struct provcap_attempt) },
	[PROVCAP_OP_CONNECT] = { 9, sizeof(struct provcap_connect_state) },
	[PROVCAP_OP_DNS] = { 3, sizeof(struct provcap_dns_state) },
};

static const void **first_slot(const struct pool *pool, const void *owner)
{
	return pool->owners + hash_ptr(owner, pool->set_bits) * WAYS;
}

static atomic_t *used_in_set(const struct pool *pool, const void **slot)
{
	return &pool->used[(size_t)(slot - pool->owners) / WAYS];
}

static __always_inline const void **find_slot(const struct pool *pool,
					      const void *owner)
{
	const void **slot = first_slot(pool, owner);

	if (!atomic_read(used_in_set(pool, slot)))
		return NULL;
	for (int way = 0; way < WAYS; way++, slot++) {
		if (READ_ONCE(*slot) == owner)
			return slot;
	}
	return NULL;
}

static void *state_of(const struct pool *pool, const void **slot)
{
	return slot ? pool->states + (slot - pool->owners) * pool->state_size :
		      NULL;
}

/* The state of this @kind that @owner has, or NULL. */
void *provcap_op_state_find(enum provcap_op_state_kind kind, const void *owner)
{
	return state_of(&pools[kind], find_slot(&pools[kind], owner));
}

/*
 * The state of this @kind that @owner has, or else a newly claimed one, whose
 * contents are stale. Returns NULL if the owner's set is full.
 */
void *provcap_op_state_claim(enum provcap_op_state_kind kind, const void *owner)
{
	const struct pool *pool = &pools[kind];
	const void **slot = find_slot(pool, owner);

	if (slot)
		return state_of(pool, slot);

	slot = first_slot(pool, owner);
	for (int way = 0; way < WAYS; way++, slot++) {
		/* Pairs with the release in provcap_op_state_release(). */
		if (!READ_ONCE(*slot) && !cmpxchg(slot, NULL, owner)) {
			atomic_inc(used_in_set(pool, slot));
			return state_of(pool, slot);
		}
	}
	return NULL;
}

void provcap_op_state_release(enum provcap_op_state_kind kind,
			      const void *owner)
{
	const void **slot = find_slot(&pools[kind], owner);

	if (!slot)
		return;
	atomic_dec(used_in_set(&pools[kind], slot));
	/* Pairs with the cmpxchg in provcap_op_state_claim(). */
	smp_store_release(slot, NULL);
}

/*
 * Save the node and text of @path for the current thread. This needs task
 * context. The caller later releases the PROVCAP_OP_PATH state.
 */
void provcap_op_state_save_path(const struct path *path)
{
	struct provcap_path_state *state =
		provcap_op_state_claim(PROVCAP_OP_PATH, current);

	if (!state)
		return;
	provcap_node_of_dentry(&state->node, path->dentry);
	state->path = provcap_path_print(path, state->buffer);
	state->host_path = provcap_path_find_on_host(
		path, NULL, &state->path, state->buffer,
		state->path.bytes - state->buffer);
}

/*
 * Add the node and path that the current thread has saved. If there was no room
 * to save them, count a loss, and add an empty path that is flagged as truncated.
 */
void provcap_event_add_saved_path(struct provcap_event *event, u16 node_id,
				  u16 path_id)
{
	struct provcap_path_state *state =
		provcap_op_state_find(PROVCAP_OP_PATH, current);

	if (!state) {
		provcap_event_lose(event->header.type);
		provcap_event_add(event, path_id, PROVCAP_VALUE_TRUNCATED, "",
				  0);
		return;
	}
	provcap_event_add_node(event, node_id, &state->node);
	provcap_event_add_both_paths(event, path_id, state->path,
				     state->host_path);
}

void provcap_op_state_release_thread(const struct task_struct *thread)
{
	for (int kind = 0; kind < PROVCAP_OP_CONNECT; kind++)
		provcap_op_state_release(kind, thread);
}

int provcap_op_state_start(void)
{
	for (int kind = 0; kind < PROVCAP_OP_KINDS; kind++) {
		struct pool *pool = &pools[kind];
		size_t slots = WAYS << pool->set_bits;

		pool->owners =
			vzalloc(slots * (sizeof(void *) + pool->state_size) +
				(sizeof(atomic_t) << pool->set_bits));
		if (!pool->owners) {
			provcap_op_state_stop();
			return -ENOMEM;
		}
		pool->states = pool->owners + slots;
		pool->used = pool->states + slots * pool->state_size;
	}
	return 0;
}

void provcap_op_state_stop(void)
{
	for (int kind = 0; kind < PROVCAP_OP_KINDS; kind++)
		vfree(pools[kind].owners);
}
