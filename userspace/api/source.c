// SPDX-License-Identifier: GPL-2.0
/* Implements libprovcap.h on top of the journal reader and the device. */
#include <sodium.h>
#include <stdlib.h>

#include "device/device.h"
#include "export/json.h"
#include "journal/journal.h"
#include "libprovcap.h"

struct provcap_source {
	struct provcap_journal *journal; /* either this or @device is set */
	struct provcap_device *device;
	GError *error;
	char *warning;
	struct provcap_context *context;
	/* These describe the record that was returned last. */
	struct provcap_entry entry;
	const struct provcap_described *described;
	struct provcap_json_writer *writer;
	const char *json;
	u64 record[PROVCAP_RECORD_MAX / sizeof(u64)];
};

static struct provcap_source *new_source(void)
{
	struct provcap_source *source = g_new0(struct provcap_source, 1);

	source->context = provcap_context_new(NULL);
	source->writer = provcap_json_writer_new();
	if (sodium_init() < 0)
		g_error("cannot start libsodium");
	return source;
}

static void keep_warning(void *context, const char *message, bool damage)
{
	struct provcap_source *source = context;

	if (!source->warning)
		source->warning = g_strdup(message);
}

struct provcap_source *provcap_source_open_journal(const char *folder)
{
	struct provcap_source *source = new_source();

	source->journal = provcap_journal_open(folder, keep_warning, source,
					       &source->error);
	return source;
}

struct provcap_source *provcap_source_open_device(void)
{
	struct provcap_source *source = new_source();

	source->device = provcap_device_open(&source->error);
	return source;
}

void provcap_source_close(struct provcap_source *source)
{
	if (!source)
		return;
	provcap_journal_close(source->journal);
	provcap_device_close(source->device);
	provcap_context_free(source->context);
	g_clear_error(&source->error);
	g_free(source->warning);
	provcap_json_writer_free(source->writer);
	g_free(source);
}

static struct provcap_entry next_entry(struct provcap_source *source)
{
	struct provcap_device *device = source->device;
	const struct provcap_entry *entry = NULL;

	if (source->error)
		return (struct provcap_entry){ 0 };
	if (!device)
		entry = provcap_journal_next(source->journal, &source->error);
	else if (provcap_reader_next(&device->reader, (void *)source->record))
		return (struct provcap_entry){ (void *)source->record,
					       &device->origin };
	else
		provcap_device_advance(device, &source->error);
	return entry ? *entry : (struct provcap_entry){ 0 };
}

const struct provcap_record *provcap_source_next(struct provcap_source *source)
{
	g_clear_pointer(&source->warning, g_free);
	source->json = NULL;
	source->entry = next_entry(source);
	if (source->entry.record)
		source->described =
			provcap_context_follow(source->context, &source->entry);
	return source->entry.record;
}

const char *provcap_source_json(struct provcap_source *source)
{
	if (source->entry.record && !source->json)
		source->json =
			provcap_record_json(source->writer, source->described)
				->str;
	return source->json;
}

int provcap_source_fd(const struct provcap_source *source)
{
	return source->device ? source->device->fd : -1;
}

const char *provcap_source_error(const struct provcap_source *source)
{
	return source->error ? source->error->message : NULL;
}

const char *provcap_source_warning(const struct provcap_source *source)
{
	return source->warning;
}

const char *provcap_type_name(unsigned int type)
{
	const struct provcap_event_info *info = provcap_event_info(type);

	return info ? info->name : NULL;
}

const void *provcap_record_value(const struct provcap_record *record,
				 unsigned int field, size_t *size)
{
	const struct provcap_field *found =
		field <= G_MAXUINT16 ? provcap_record_find(record, field) :
				       NULL;

	if (size)
		*size = found ? found->size : 0;
	return found ? provcap_field_value(found) : NULL;
}
