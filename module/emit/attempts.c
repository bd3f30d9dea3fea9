// SPDX-License-Identifier: GPL-2.0
/* Keeps the table in which the repeats of recent attempts are counted. */
#include <linux/hash.h>
#include <linux/vmalloc.h>

#include "attempts.h"
#include "object/opaque_id.h"

#define SLOT_BITS 7
/* How many bytes of one value a kept attempt has. */
#define KEPT_VALUE_MAX 256

/*
 * An attempt takes the slot that its key hashes to, after recording the repeats of the
 * one that was there. A key of zero marks a free slot. No other lock is taken under
 * @lock, except by the wakeup of a reader.
 */
static struct slot {
	raw_spinlock_t lock;
	u64 repeats;
	struct provcap_attempt attempt;
} * slots;

/* How many slots have repeats. While none has, an exit need not look at any. */
static atomic_t repeating;

#define NAMED(name)          \
	{                    \
		-name, #name \
	}

/* Add the name of @error, which is negative. errname() is not exported. */
void provcap_event_add_error(struct provcap_event *event, int error)
{
	static const struct {
		int error;
		const char *name;
	} names[] = {
		NAMED(EACCES),	     NAMED(EPERM),	  NAMED(EKEYREJECTED),
		NAMED(ENOKEY),	     NAMED(ECONNREFUSED), NAMED(ECONNRESET),
		NAMED(ECONNABORTED), NAMED(ETIMEDOUT),	  NAMED(ECANCELED),
		NAMED(EHOSTUNREACH), NAMED(EHOSTDOWN),	  NAMED(ENETUNREACH),
		NAMED(ENONET),	     NAMED(ENOPROTOOPT),  NAMED(EOPNOTSUPP),
		NAMED(EPROTO),
	};
	const char *name = "other";

	for (size_t i = 0; i < ARRAY_SIZE(names); i++) {
		if (names[i].error == error)
			name = names[i].name;
	}
	provcap_event_add_string(event, PROVCAP_FIELD_ERROR, name);
}

static u64 key_of(const struct provcap_event *event, unsigned int fields)
{
	const struct provcap_process *process = &event->header.process;
	u64 words[] = { process->start_time, process->exec_count,
			(u64)process->pid << 32 | process->uid,
			(u64)process->euid << 32 | event->header.type };
	u64 key = provcap_opaque_id(words, sizeof(words));

	for (unsigned int i = 0; i < min(fields, event->count); i++)
		key = rol64(key, 7) ^
		      provcap_opaque_id(event->fields[i].value,
					event->fields[i].field.size);
	return key | 1;
}

static void keep_field(struct provcap_attempt *attempt,
		       struct provcap_field field, const void *value)
{
	if (field.size > KEPT_VALUE_MAX) {
		value += field.size - KEPT_VALUE_MAX;
		field.size = KEPT_VALUE_MAX;
		field.flags |= PROVCAP_VALUE_TRUNCATED;
	}
	if (attempt->record.size + provcap_field_span(field.size) <=
	    sizeof(attempt->bytes))
		provcap_record_append(&attempt->record, field.id, field.flags,
				      value, field.size);
}

/* The last field of @event is its count. That is kept first, so that it always fits. */
static void keep(struct provcap_attempt *attempt,
		 const struct provcap_event *event, u64 key)
{
	unsigned int last = event->count - 1;

	attempt->key = key;
	attempt->record = event->header;
	attempt->record.size = sizeof(attempt->record);
	keep_field(attempt, event->fields[last].field,
		   event->fields[last].value);
	if (event->header.session)
		keep_field(attempt,
			   (struct provcap_field){ PROVCAP_FIELD_LOGIN_UID, 0,
						   sizeof(event->login_uid) },
			   &event->login_uid);
	for (unsigned int i = 0; i < last; i++)
		keep_field(attempt, event->fields[i].field,
			   event->fields[i].value);
}

/* The caller holds the lock of @slot. */
static void record_repeats(struct slot *slot)
{
	if (!slot->repeats)
		return;
	memcpy(slot->attempt.bytes + sizeof(struct provcap_record) +
		       sizeof(struct provcap_field),
	       &slot->repeats, sizeof(slot->repeats));
	provcap_record_submit(&slot->attempt.record, NULL);
	slot->repeats = 0;
	atomic_dec(&repeating);
}

/* Count @key and return true if it is a repeat. Otherwise free @slot for it. */
static bool count_repeat(struct slot *slot, u64 key)
{
	if (slot->attempt.key != key) {
		record_repeats(slot);
		slot->attempt.key = 0;
		return false;
	}
	if (!slot->repeats++)
		atomic_inc(&repeating);
	return true;
}

void provcap_attempt_submit(struct provcap_event *event,
			    unsigned int telling_fields)
{
	u64 key = key_of(event, telling_fields);
	struct slot *slot = &slots[hash_64(key, SLOT_BITS)];
	unsigned long flags;

	provcap_event_add_number(event, PROVCAP_FIELD_COUNT, 1);
	if (!provcap_event_wanted(event, NULL))
		return;
	raw_spin_lock_irqsave(&slot->lock, flags);
	if (!count_repeat(slot, key) && provcap_event_submit(event))
		keep(&slot->attempt, event, key);
	raw_spin_unlock_irqrestore(&slot->lock, flags);
}

bool provcap_attempt_save(struct provcap_attempt *attempt,
			  struct provcap_event *event)
{
	u64 key = key_of(event, event->count);

	provcap_event_add_number(event, PROVCAP_FIELD_COUNT, 1);
	keep(attempt, event, key);
	return provcap_event_wanted(event, NULL);
}

void provcap_attempt_submit_saved(const struct provcap_attempt *attempt)
{
	struct slot *slot = &slots[hash_64(attempt->key, SLOT_BITS)];
	unsigned long flags;

	raw_spin_lock_irqsave(&slot->lock, flags);
	if (!count_repeat(slot, attempt->key) &&
	    provcap_record_submit(&attempt->record, current))
		slot->attempt = *attempt;
	raw_spin_unlock_irqrestore(&slot->lock, flags);
}

/*
 * Flushing all slots also frees those that have had no repeats since the last time. So an
 * attempt that comes again after a pause gets a record of its own, with its true time.
 */
void provcap_attempts_flush(u32 pid)
{
	unsigned long flags;

	if (pid && !atomic_read(&repeating))
		return;
	for (struct slot *slot = slots; slot < slots + BIT(SLOT_BITS); slot++) {
		if (!data_race(slot->attempt.key) ||
		    (pid && data_race(slot->attempt.record.process.pid) != pid))
			continue;
		raw_spin_lock_irqsave(&slot->lock, flags);
		if (!slot->repeats)
			slot->attempt.key = 0;
		record_repeats(slot);
		raw_spin_unlock_irqrestore(&slot->lock, flags);
	}
}

int provcap_attempts_start(void)
{
	slots = vzalloc(sizeof(*slots) << SLOT_BITS);
	if (!slots)
		return -ENOMEM;
	for (size_t i = 0; i < BIT(SLOT_BITS); i++)
		raw_spin_lock_init(&slots[i].lock);
	return 0;
}

void provcap_attempts_stop(void)
{
	vfree(slots);
}
