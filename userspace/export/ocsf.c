// SPDX-License-Identifier: GPL-2.0
/*
 * Maps records to events of OCSF 1.8.0, the Open Cybersecurity Schema Framework.
 *
 * Each value is moved out of the record's JSON form as it is mapped. What is left
 * becomes "unmapped", so a new field is never lost.
 */
#include "ocsf.h"
#include "records/escape.h"

#define FAILURE 2
#define OTHER 99
#define LAUNCHED_BY_FORK 2
#define LAUNCHED_BY_EXEC 3

enum direction {
	UNKNOWN_DIRECTION,
	INBOUND,
	OUTBOUND,
	LOCAL = 4,
};

enum file_type {
	UNKNOWN_TYPE,
	REGULAR_FILE,
	FOLDER,
	CHARACTER_DEVICE,
	BLOCK_DEVICE,
	NAMED_PIPE = 6,
};

enum ocsf_class {
	FILES = 1001,
	DRIVERS = 1002,
	KERNEL = 1003,
	MEMORY = 1004,
	PROCESSES = 1007,
	EVENT_LOG = 1008,
	NETWORK = 4001,
};

struct activity {
	enum ocsf_class class;
	int id;
	const char *name;
};

#define ROW(event, ...) [PROVCAP_EVENT_##event] = { __VA_ARGS__ }

/*
 * A type that is not listed gets the activity "Other", in a class that
 * activity_of() chooses from the record's fields.
 */
static const struct activity activities[PROVCAP_EVENT_LIMIT] = {
	ROW(PROCESS_FORK, PROCESSES, 1, "Launch"),
	ROW(PROCESS_EXEC, PROCESSES, 1, "Launch"),
	ROW(PROCESS_EXIT, PROCESSES, 2, "Terminate"),
	ROW(PROCESS_TRACE, PROCESSES, 3, "Open"),
	ROW(PROCESS_PRESENT, PROCESSES, OTHER, NULL),
	ROW(SESSION_START, PROCESSES, OTHER, NULL),
	ROW(SESSION_PRESENT, PROCESSES, OTHER, NULL),
	ROW(CREDENTIAL_CHANGE, PROCESSES, 5, "Set User ID"),
	ROW(FILE_CREATE, FILES, 1, "Create"),
	ROW(FILE_MKDIR, FILES, 1, "Create"),
	ROW(FILE_MKNOD, FILES, 1, "Create"),
	ROW(FILE_LINK, FILES, 1, "Create"),
	ROW(FILE_SYMLINK, FILES, 1, "Create"),
	ROW(FILE_COPY_UP, FILES, 1, "Create"),
	ROW(FILE_READ, FILES, 2, "Read"),
	ROW(PIPE_READ, FILES, 2, "Read"),
	ROW(TERMINAL_READ, FILES, 2, "Read"),
	ROW(QUEUE_RECEIVE, FILES, 2, "Read"),
	ROW(FILE_WRITE, FILES, 3, "Update"),
	ROW(FILE_TRUNCATE, FILES, 3, "Update"),
	ROW(PIPE_WRITE, FILES, 3, "Update"),
	ROW(TERMINAL_WRITE, FILES, 3, "Update"),
	ROW(QUEUE_SEND, FILES, 3, "Update"),
	ROW(FILE_UNLINK, FILES, 4, "Delete"),
	ROW(FILE_RMDIR, FILES, 4, "Delete"),
	ROW(FILE_RENAME, FILES, 5, "Rename"),
	ROW(FILE_SETXATTR, FILES, 6, "Set Attributes"),
	ROW(FILE_UTIME, FILES, 6, "Set Attributes"),
	ROW(FILE_CHATTR, FILES, 6, "Set Attributes"),
	ROW(FILE_CHMOD, FILES, 7, "Set Security"),
	ROW(FILE_CHOWN, FILES, 7, "Set Security"),
	ROW(FILE_GETXATTR, FILES, 8, "Get Attributes"),
	ROW(FILESYSTEM_MOUNT, FILES, 12, "Mount"),
	ROW(FILESYSTEM_UMOUNT, FILES, 13, "Unmount"),
	ROW(FILE_OPEN, FILES, 14, "Open"),
	ROW(FILE_OPEN_BY_HANDLE, FILES, 14, "Open"),
	ROW(SOCKET_CONNECT, NETWORK, 1, "Open"),
	ROW(SOCKET_ACCEPT, NETWORK, 1, "Open"),
	ROW(SOCKET_FAIL, NETWORK, 4, "Fail"),
	ROW(SOCKET_SEND, NETWORK, 6, "Traffic"),
	ROW(SOCKET_RECEIVE, NETWORK, 6, "Traffic"),
	ROW(SOCKET_LISTEN, NETWORK, 7, "Listen"),
	ROW(MEMORY_EXECUTABLE, MEMORY, 2, "Modify Page"),
	ROW(MEMORY_READ, MEMORY, 7, "Read"),
	ROW(MEMORY_WRITE, MEMORY, 8, "Write"),
	ROW(FILE_MAP, MEMORY, 9, "Map View"),
	ROW(ENCLAVE_READ, MEMORY, 7, "Read"),
	ROW(ENCLAVE_CREATE, KERNEL, 1, "Create"),
	ROW(ENCLAVE_DESTROY, KERNEL, 3, "Delete"),
	ROW(MODULE_LOAD, DRIVERS, 1, "Load"),
	ROW(MODULE_UNLOAD, DRIVERS, 2, "Unload"),
	ROW(BPF_LOAD, DRIVERS, 1, "Load"),
	ROW(SENSOR_RETENTION, EVENT_LOG, 2, "Delete"),
};

struct mapping {
	const struct provcap_record *record;
	json_t *json; /* what is yet to be mapped */
	const struct provcap_ocsf_background *background;
	json_t *event;
	json_t *process; /* the actor: the process that caused the event */
};

static json_t *take(json_t *object, const char *key)
{
	json_t *value = json_incref(json_object_get(object, key));

	json_object_del(object, key);
	return value;
}

static json_t *take_from(struct mapping *mapping, const char *group,
			 const char *key)
{
	json_t *object = json_object_get(mapping->json, group);
	json_t *value = take(object, key);

	if (object && !json_object_size(object))
		json_object_del(mapping->json, group);
	return value;
}

/* Setting a key to NULL does nothing, so what a record lacks is left out. */
static void set(json_t *object, const char *key, json_t *value)
{
	json_object_set_new(object, key, value);
}

static json_t *file_at(json_t *path, int type)
{
	const char *text = json_string_value(path) ?: "";
	const char *slash = strrchr(text, '/');
	json_t *file = json_pack("{ss si}", "name", slash ? slash + 1 : text,
				 "type_id", type);

	set(file, "path", path);
	return file;
}

/* A record does not tell a device from a file, so that goes by the usual names. */
static enum file_type type_of_file(const char *path)
{
	static const char *const folders[] = { "shm/", "mqueue/", "hugepages/",
					       NULL };
	static const char *const disks[] = { "sd",     "vd",   "xvd",  "nvme",
					     "mmcblk", "loop", "dm-",  "md",
					     "sr",     "nbd",  "zram", NULL };

	if (!path || !g_str_has_prefix(path, "/dev/"))
		return REGULAR_FILE;
	path += strlen("/dev/");
	for (const char *const *start = folders; *start; start++) {
		if (g_str_has_prefix(path, *start))
			return REGULAR_FILE;
	}
	for (const char *const *start = disks; *start; start++) {
		if (g_str_has_prefix(path, *start) && !strstr(path, "control"))
			return BLOCK_DEVICE;
	}
	return CHARACTER_DEVICE;
}

static enum file_type type_of(const struct provcap_record *record,
			      const char *path)
{
	const struct provcap_field *field =
		provcap_record_find(record, PROVCAP_FIELD_FILE);

	switch (field ? ((const struct provcap_node *)provcap_field_value(field))
				->kind :
			0) {
	case PROVCAP_NODE_FILE:
		return type_of_file(path);
	case PROVCAP_NODE_DIRECTORY:
		return FOLDER;
	case PROVCAP_NODE_TERMINAL:
		return CHARACTER_DEVICE;
	case PROVCAP_NODE_PIPE:
		return NAMED_PIPE;
	default:
		return UNKNOWN_TYPE;
	}
}

static json_t *name_or_null(const char *text)
{
	return text && *text ? provcap_json_name(text, strlen(text)) : NULL;
}

static json_t *take_file(struct mapping *mapping)
{
	json_t *path = take_from(mapping, "file", "path") ?:
			       name_or_null(mapping->background->path);
	json_t *file = file_at(path, type_of(mapping->record,
					     json_string_value(path)));
	json_t *hash = take_from(mapping, "file", "sha256") ?:
			       name_or_null(mapping->background->hash);

	set(file, "uid", take_from(mapping, "file", "id"));
	set(file, "size", take_from(mapping, "file", "size"));
	set(file, "is_deleted", take_from(mapping, "file", "deleted"));
	if (hash)
		set(file, "hashes",
		    json_pack("[{si so}]", "algorithm_id", 3, "value", hash));
	return file;
}

static json_t *take_container(struct mapping *mapping)
{
	json_t *id = take_from(mapping, "container", "id");
	json_t *container, *image;

	if (!id)
		return NULL;
	container = json_pack("{so so*}", "uid", id, "name",
			      take_from(mapping, "container", "name"));
	image = take_from(mapping, "container", "image");
	if (image)
		set(container, "image",
		    json_pack("{sO so}", "uid", image, "name", image));
	return container;
}

static json_t *take_node(struct mapping *mapping, const char *group)
{
	json_t *id = take_from(mapping, group, "id");

	return id ? json_pack("{so so*}", "uid", id, "pid",
			      take_from(mapping, group, "pid")) :
		    NULL;
}

/* The login user has no place in the core schema, and stays in "unmapped". */
static void map_person(struct mapping *mapping, json_t *process)
{
	const json_t *own = json_object_get(mapping->json, "process");
	json_t *parent = json_object_get(own, "parent");
	json_t *exe = json_object_get(parent, "exe");

	set(json_object_get(process, "user"), "name",
	    take_from(mapping, "process", "user"));
	if (mapping->record->session)
		set(process, "session",
		    json_pack("{so so*}", "uid",
			      json_sprintf("%u", mapping->record->session),
			      "terminal", take(mapping->json, "tty")));
	if (parent)
		set(process, "parent_process",
		    json_pack("{so* so* so*}", "uid", take(parent, "id"), "pid",
			      take(parent, "pid"), "file",
			      exe ? file_at(take(parent, "exe"), REGULAR_FILE) :
				    NULL));
	if (parent && !json_object_size(parent))
		json_decref(take_from(mapping, "process", "parent"));
	set(process, "working_directory", take(mapping->json, "cwd"));
}

static json_t *take_actor(struct mapping *mapping)
{
	json_t *process = take_node(mapping, "process");
	json_auto_t *exe = take_from(mapping, "process", "exe");

	json_decref(take_from(mapping, "process", "uid"));
	set(process, "tid", take_from(mapping, "process", "tid"));
	set(process, "name", take_from(mapping, "process", "comm"));
	set(process, "user",
	    json_pack("{so}", "uid",
		      json_sprintf("%u", mapping->record->process.uid)));
	if (json_string_length(exe))
		set(process, "file", file_at(json_incref(exe), REGULAR_FILE));
	set(process, "container", take_container(mapping));
	map_person(mapping, process);
	return process;
}

/*
 * Joins the arguments with spaces. The list also stays in "unmapped", because the
 * joined line does not show where each argument ends.
 */
static json_t *command_line(const json_t *argv)
{
	g_autoptr(GString) line = g_string_new(NULL);

	for (size_t i = 0; i < json_array_size(argv); i++)
		g_string_append_printf(
			line, "%s%s", i ? " " : "",
			json_string_value(json_array_get(argv, i)));
	return argv ? json_string(line->str) : NULL;
}

/*
 * The record of an exec is by the new program. Its actor is the process as it was before.
 * That also stays in "unmapped", where programs written against release 1 look for it.
 */
static void make_actor_the_launcher(struct mapping *mapping)
{
	json_t *launcher = name_or_null(mapping->background->launcher);
	const json_t *previous = json_object_get(mapping->json, "previous");
	json_t *actor = mapping->process;

	json_object_del(actor, "uid");
	json_object_del(actor, "name");
	json_object_del(actor, "file");
	json_object_set(actor, "uid", json_object_get(previous, "id"));
	if (!launcher)
		return;
	set(actor, "file", file_at(launcher, REGULAR_FILE));
	json_object_set(actor, "name",
			json_object_get(json_object_get(actor, "file"),
					"name"));
}

/*
 * Sets the process that is acted on: the child, the target, or else the actor
 * itself.
 */
static void map_process(struct mapping *mapping)
{
	const json_t *argv = json_object_get(mapping->json, "argv");
	json_t *subject = take_node(mapping, "child")	       ?:
				  take_node(mapping, "target") ?:
				  json_deep_copy(mapping->process);

	if (argv) {
		set(subject, "file", take_file(mapping));
		set(subject, "cmd_line", command_line(argv));
		set(subject, "parent_process", take_node(mapping, "parent"));
	}
	set(mapping->event, "process", subject);
	if (mapping->record->type == PROVCAP_EVENT_PROCESS_FORK) {
		set(mapping->event, "launch_type_id",
		    json_integer(LAUNCHED_BY_FORK));
		set(subject, "parent_process",
		    json_deep_copy(mapping->process));
	} else if (mapping->record->type == PROVCAP_EVENT_PROCESS_EXEC) {
		set(mapping->event, "launch_type_id",
		    json_integer(LAUNCHED_BY_EXEC));
		make_actor_the_launcher(mapping);
	}
}

static void map_file(struct mapping *mapping)
{
	json_t *old_path = take_from(mapping, "file", "old_path");
	json_t *file = take_file(mapping);
	json_t *before;

	if (!old_path) {
		set(mapping->event, "file", file);
		return;
	}
	before = json_copy(file);
	json_object_update_new(
		before,
		file_at(old_path, (int)json_integer_value(
					  json_object_get(file, "type_id"))));
	set(mapping->event, "file", before);
	set(mapping->event, "file_result", file);
}

static json_t *take_endpoint(struct mapping *mapping, const char *key, u16 id)
{
	const struct provcap_field *field =
		provcap_record_find(mapping->record, id);
	const struct provcap_address *address;
	json_t *name = take_from(mapping, "socket", key);
	char ip[INET6_ADDRSTRLEN];

	if (!field)
		return name ? json_pack("{so}", "name", name) : NULL;
	json_decref(name);
	address = provcap_field_value(field);
	return json_pack("{ss si}", "ip", provcap_address_host(ip, address),
			 "port", address->port);
}

static bool is_loopback(const struct provcap_address *address)
{
	return address->family == AF_INET6 ?
		       IN6_IS_ADDR_LOOPBACK(address->bytes) :
		       address->bytes[0] == IN_LOOPBACKNET;
}

static enum direction direction_of(const struct mapping *mapping)
{
	const struct provcap_field *remote =
		provcap_record_find(mapping->record, PROVCAP_FIELD_REMOTE);

	if (remote ? is_loopback(provcap_field_value(remote)) :
		     provcap_record_has_text(mapping->record,
					     PROVCAP_FIELD_PROTOCOL, "unix"))
		return LOCAL;
	if (!mapping->background->initiator)
		return UNKNOWN_DIRECTION;
	return mapping->background->initiator == PROVCAP_INITIATOR_REMOTE ?
		       INBOUND :
		       OUTBOUND;
}

/* The source is the end that began the connection, whichever way the data goes. */
static void map_network(struct mapping *mapping)
{
	bool inbound = mapping->background->initiator ==
		       PROVCAP_INITIATOR_REMOTE;
	json_t *local = take_endpoint(mapping, "local", PROVCAP_FIELD_LOCAL);
	json_t *remote = take_endpoint(mapping, "remote", PROVCAP_FIELD_REMOTE);

	set(remote, "hostname", take_from(mapping, "socket", "domain"));
	if (!local && !remote) {
		local = json_pack("{ss}", "name", "unnamed");
		remote = json_copy(local);
	}
	set(mapping->event, "src_endpoint", inbound ? remote : local);
	set(mapping->event, "dst_endpoint", inbound ? local : remote);
	set(mapping->event, "connection_info",
	    json_pack("{si so* so*}", "direction_id", direction_of(mapping),
		      "protocol_name", take_from(mapping, "socket", "protocol"),
		      "uid", take_from(mapping, "socket", "id")));
}

static const char *map_class(struct mapping *mapping, enum ocsf_class class,
			     json_t *type)
{
	json_t *event = mapping->event;

	switch (class) {
	case FILES:
		map_file(mapping);
		return "File System Activity";
	case NETWORK:
		map_network(mapping);
		return "Network Activity";
	case PROCESSES:
		map_process(mapping);
		set(event, "exit_code", take(mapping->json, "status"));
		return "Process Activity";
	case MEMORY:
		map_process(mapping);
		set(event, "base_address", take(mapping->json, "address"));
		set(event, "size", take(mapping->json, "length"));
		return "Memory Activity";
	case DRIVERS:
		set(event, "driver",
		    json_pack("{s{so si}}", "file", "name",
			      take(mapping->json, "name") ?: json_string(""),
			      "type_id", 0));
		return "Kernel Extension Activity";
	case EVENT_LOG:
		set(event, "log_name", json_string("provcap"));
		return "Event Log Activity";
	default:
		set(event, "kernel",
		    json_pack("{sO si}", "name", type, "type_id", OTHER));
		return "Kernel Activity";
	}
}

/* The record has the ids from before the change. */
static bool changes_user(const struct provcap_record *record)
{
	return provcap_record_number(record, PROVCAP_FIELD_NEW_UID) !=
		       record->process.uid ||
	       provcap_record_number(record, PROVCAP_FIELD_NEW_EUID) !=
		       record->process.euid;
}

static struct activity activity_of(const struct mapping *mapping)
{
	u16 type = mapping->record->type;
	const struct provcap_event_info *info = provcap_event_info(type);
	enum ocsf_class class = KERNEL;

	if (type == PROVCAP_EVENT_CREDENTIAL_CHANGE &&
	    !changes_user(mapping->record))
		return (struct activity){ PROCESSES, OTHER, NULL };
	if (info && activities[type].class)
		return activities[type];
	if (json_object_get(mapping->json, "socket"))
		class = NETWORK;
	else if (json_object_get(mapping->json, "file"))
		class = FILES;
	else if (info && info->class == PROVCAP_CLASS_SENSOR)
		class = EVENT_LOG;
	else if (info && (info->class == PROVCAP_CLASS_PROCESS ||
			  info->class == PROVCAP_CLASS_CREDENTIAL))
		class = PROCESSES;
	return (struct activity){ class, OTHER, NULL };
}

static json_t *take_metadata(struct mapping *mapping, json_t *type)
{
	json_auto_t *stream = take(mapping->json, "stream");

	/* clang-format off */
	return json_pack("{ss s{ss ss ss} s[ss] sO so so so so*}",
		"version", "1.8.0",
		"product", "name", "provcap", "vendor_name", "provcap", "version", PROVCAP_VERSION,
		"profiles", "host", "container",
		"event_code", type,
		"uid", json_sprintf("%s-%llu", json_string_value(stream), mapping->record->seq),
		"sequence", take(mapping->json, "seq"),
		"original_time", take(mapping->json, "time"),
		"is_truncated", take(mapping->json, "truncated"));
	/* clang-format on */
}

json_t *provcap_record_ocsf(const struct provcap_record *record, json_t *json,
			    const struct provcap_ocsf_background *background)
{
	struct mapping mapping = { record, json, background, NULL, NULL };
	struct activity activity = activity_of(&mapping);
	json_auto_t *type = take(json, "type");
	json_t *metadata = take_metadata(&mapping, type);

	mapping.process = take_actor(&mapping);
	/* clang-format off */
	mapping.event = json_pack("{si si si ss sI sI si so s{si so} s{so}}",
		"category_uid", activity.class / 1000,
		"class_uid", activity.class,
		"activity_id", activity.id,
		"activity_name", activity.name ?: json_string_value(type),
		"type_uid", (json_int_t)activity.class * 100 + activity.id,
		"time", (json_int_t)(record->time / NSEC_PER_MSEC),
		"severity_id", record->type == PROVCAP_EVENT_SENSOR_LOST ? 3 : 1,
		"metadata", metadata,
		"device", "type_id", 0, "hostname", take(json, "host"),
		"actor", "process", mapping.process);
	/* clang-format on */
	set(mapping.event, "class_name",
	    json_string(map_class(&mapping, activity.class, type)));
	if (json_object_get(json, "error")) {
		set(mapping.event, "status_id", json_integer(FAILURE));
		set(mapping.event, "status_code", take(json, "error"));
		set(mapping.event, "count", take(json, "count"));
	}
	set(mapping.event, "unmapped", json);
	return mapping.event;
}
