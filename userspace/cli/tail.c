// SPDX-License-Identifier: GPL-2.0
/* Implements 'provcap tail', which follows the ring as an observer. */
#include <errno.h>
#include <poll.h>
#include <stdlib.h>
#include <unistd.h>

#include "cli.h"
#include "device/device.h"
#include "device/status.h"
#include "recorder/enrich/container_watcher.h"
#include "recorder/enrich/users.h"

#define FORMATS "text|json|ocsf"

static char *format_name;
static gboolean from_start;

struct follower {
	struct provcap_device *device;
	struct provcap_printer *printer;
	struct provcap_watcher *watcher;
	struct provcap_users *users;
	u64 annotations; /* how many this observer has made */
	u64 first_seq; /* earlier records inform the printer but are not shown */
	bool warned;
	u64 record[PROVCAP_RECORD_MAX / sizeof(u64)];
};

static void warn_of_dead_recorder(struct follower *follower)
{
	struct provcap_status status;

	if (follower->warned ||
	    !provcap_device_status(follower->device, &status, NULL) ||
	    status.recorder != PROVCAP_RECORDER_DEAD)
		return;
	say(PROVCAP_DEAD_RECORDER_ADVICE);
	follower->warned = true;
}

static void handle_record(struct follower *follower,
			  const struct provcap_record *record)
{
	struct provcap_entry entry = { record, &follower->device->origin };

	if (follower->device->reader.seq <= follower->first_seq) {
		provcap_printer_print(follower->printer, &entry, NULL);
		return;
	}
	print_selected(follower->printer, &entry);
	if (record->type == PROVCAP_EVENT_SENSOR_LOST)
		warn_of_dead_recorder(follower);
}

/* Takes ownership of @annotation, and returns false if that is NULL. */
static bool handle_annotation(struct follower *follower,
			      struct provcap_record *annotation)
{
	if (!annotation)
		return false;
	annotation->seq = ++follower->annotations;
	handle_record(follower, annotation);
	g_free(annotation);
	return true;
}

static bool print_new_records(struct follower *follower, GError **error)
{
	struct provcap_device *device = follower->device;
	struct provcap_record *record = (void *)follower->record;

	while (!ferror(stdout) &&
	       provcap_reader_next(&device->reader, record)) {
		handle_annotation(follower, provcap_watcher_notice(
						    follower->watcher, record));
		while (handle_annotation(follower,
					 provcap_users_notice(follower->users,
							      record)))
			;
		handle_record(follower, record);
	}
	return flush_output(error) && provcap_device_advance(device, error);
}

static bool follow(struct follower *follower, GError **error)
{
	struct pollfd sources[] = {
		{ .fd = follower->device->fd, .events = POLLIN },
		{ .fd = STDOUT_FILENO }, /* polled only to notice that it is closed */
	};

	warn_of_dead_recorder(follower);
	if (!print_new_records(follower, error))
		return false;
	warn_of_unseen_containers();
	while (!sources[1].revents) {
		if (!print_new_records(follower, error))
			return false;
		if (poll(sources, G_N_ELEMENTS(sources), -1) < 0 &&
		    errno != EINTR)
			return provcap_fail(error,
					    "cannot wait for records: %m");
	}
	return true;
}

static void tail(struct provcap_printer *printer, GError **error)
{
	g_autofree struct follower *follower = g_new0(struct follower, 1);

	follower->device = provcap_device_open(error);
	if (!follower->device)
		return;
	follower->printer = printer;
	follower->watcher = provcap_watcher_new();
	follower->users = provcap_users_new();
	if (!from_start)
		follower->first_seq =
			provcap_ring_head(&follower->device->ring).seq;
	follow(follower, error);
	provcap_watcher_free(follower->watcher);
	provcap_users_free(follower->users);
	provcap_device_close(follower->device);
}

static int run(char **operands, GError **error)
{
	enum provcap_format format;
	struct provcap_printer *printer =
		open_printer(format_name, FORMATS, &format, error);

	if (!printer)
		return EXIT_USAGE;
	if (from_start || check_window_is_open(error))
		tail(printer, error);
	provcap_printer_free(printer);
	return EXIT_SUCCESS;
}

static const GOptionEntry options[] = {
	FORMAT_OPTION(format_name, FORMATS),
	{ "from-start", 0, 0, G_OPTION_ARG_NONE, &from_start,
	  "Begin with the oldest record that the ring still holds", NULL },
	G_OPTION_ENTRY_NULL,
};

const struct command tail_command = {
	.name = "tail",
	.summary = "Print events as they happen",
	.details =
		"Any number of these can run beside the recorder, and none holds it up.",
	.options = options,
	.more_options = selection_options,
	.masks = true,
	.is_question = true,
	.run = run,
};
