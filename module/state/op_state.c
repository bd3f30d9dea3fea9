// SPDX-License-Identifier: GPL-2.0
#include <linux/hash.h>
#include <linux/vmalloc.h>

#include "op_state.h"

/* An owner may use any slot of one set, whose owners share two cache lines. */
#define WAYS 16

static struct pool {
	unsigned int set_bits;
	size_t note_size;
	const void **owners;
	atomic_t *used; /* for each set: most are empty, and need no search */
	void *notes;
} pools[PROVCAP_NOTE_KINDS] __read_mostly = {
	[PROVCAP_NOTE_NAME] = { 8, sizeof(struct provcap_name_note) },
	[PROVCAP_NOTE_PATH] = { 4, sizeof(struct provcap_path_note) },
	[PROVCAP_NOTE_COPY_UP] = { 6, sizeof(struct provcap_node) },
	[PROVCAP_NOTE_RELAY] = { 9, sizeof(struct provcap_relay_note) },
	[PROVCAP_NOTE_ENCLAVE] = { 5, sizeof(struct provcap_enclave_note) },
	[PROVCAP_NOTE_CONNECT] = { 9, sizeof(struct provcap_connect_note) },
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

static void *note_of(const struct pool *pool, const void **slot)
{
	return slot ? pool->notes + (slot - pool->owners) * pool->note_size :
		      NULL;
}

void *provcap_note_find(enum provcap_note_kind kind, const void *owner)
{
	return note_of(&pools[kind], find_slot(&pools[kind], owner));
}

/* The note that @owner has, or one with stale contents, or NULL if none is free. */
void *provcap_note_claim(enum provcap_note_kind kind, const void *owner)
{
	const struct pool *pool = &pools[kind];
	const void **slot = find_slot(pool, owner);

	if (slot)
		return note_of(pool, slot);

	slot = first_slot(pool, owner);
	for (int way = 0; way < WAYS; way++, slot++) {
		/* Pairs with the release in provcap_note_release(). */
		if (!READ_ONCE(*slot) && !cmpxchg(slot, NULL, owner)) {
			atomic_inc(used_in_set(pool, slot));
			return note_of(pool, slot);
		}
	}
	return NULL;
}

void provcap_note_release(enum provcap_note_kind kind, const void *owner)
{
	const void **slot = find_slot(&pools[kind], owner);

	if (!slot)
		return;
	atomic_dec(used_in_set(&pools[kind], slot));
	/* Pairs with the cmpxchg in provcap_note_claim(). */
	smp_store_release(slot, NULL);
}

/* Task context. The caller releases the note. */
void provcap_note_path(const struct path *path)
{
	struct provcap_path_note *note =
		provcap_note_claim(PROVCAP_NOTE_PATH, current);

	if (!note)
		return;
	provcap_node_of_dentry(&note->node, path->dentry);
	note->path = provcap_path_print(path, note->buffer);
}

/* If there was no room for the note, the path is empty and flagged as cut. */
void provcap_event_add_noted_path(struct provcap_event *event, u16 node_id,
				  u16 path_id)
{
	struct provcap_path_note *note =
		provcap_note_find(PROVCAP_NOTE_PATH, current);

	if (!note) {
		provcap_event_add(event, path_id, PROVCAP_VALUE_TRUNCATED, "",
				  0);
		return;
	}
	provcap_event_add_node(event, node_id, &note->node);
	provcap_event_add_text(event, path_id, note->path);
}

void provcap_notes_release_thread(const struct task_struct *thread)
{
	for (int kind = 0; kind < PROVCAP_NOTE_CONNECT; kind++)
		provcap_note_release(kind, thread);
}

int provcap_notes_start(void)
{
	for (int kind = 0; kind < PROVCAP_NOTE_KINDS; kind++) {
		struct pool *pool = &pools[kind];
		size_t slots = WAYS << pool->set_bits;

		pool->owners =
			vzalloc(slots * (sizeof(void *) + pool->note_size) +
				(sizeof(atomic_t) << pool->set_bits));
		if (!pool->owners) {
			provcap_notes_stop();
			return -ENOMEM;
		}
		pool->notes = pool->owners + slots;
		pool->used = pool->notes + slots * pool->note_size;
	}
	return 0;
}

void provcap_notes_stop(void)
{
	for (int kind = 0; kind < PROVCAP_NOTE_KINDS; kind++)
		vfree(pools[kind].owners);
}
