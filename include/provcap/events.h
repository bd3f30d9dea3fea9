/* SPDX-License-Identifier: GPL-2.0 WITH Linux-syscall-note */
/*
 * The event table and the field table. Identifiers, names, text, JSON, the
 * graph and the reference page all follow from these rows.
 *
 * Both tables are append-only: a number never changes its meaning, and a reader
 * skips the numbers that it does not know.
 */
#ifndef _UAPI_PROVCAP_EVENTS_H
#define _UAPI_PROVCAP_EVENTS_H

/* Losses are counted by class. */
enum provcap_class {
	PROVCAP_CLASS_SENSOR = 0,
	PROVCAP_CLASS_PROCESS = 1,
	PROVCAP_CLASS_FILE = 2,
	PROVCAP_CLASS_NETWORK = 3,
	PROVCAP_CLASS_IPC = 4,
};

/* The edge that a record makes. Its object is its first node field. */
enum provcap_edge {
	/* None: the record only says that something happened. */
	PROVCAP_EDGE_NONE = 0,
	/* Data may have moved from each node field to the process. */
	PROVCAP_EDGE_IN = 1,
	/* Data may have moved from the process to the object. */
	PROVCAP_EDGE_OUT = 2,
	/* The process affected the object, but no data moved. */
	PROVCAP_EDGE_MARK = 3,
};

enum provcap_value {
	PROVCAP_VALUE_NODE = 1, /* struct provcap_node */
	PROVCAP_VALUE_TEXT = 2, /* any bytes, with no terminator */
	PROVCAP_VALUE_LIST = 3, /* texts, each ended by NUL unless it was cut */
	PROVCAP_VALUE_NUMBER = 4, /* __s64 */
	PROVCAP_VALUE_ADDRESS = 5, /* struct provcap_address */
};

/* clang-format off */

/* X(number, identifier, name, class, edge, meaning) */
#define PROVCAP_EVENTS(X) \
	X(1, SENSOR_LOST, "sensor.lost", SENSOR, NONE, \
	  "The `count` records from `seq` on are missing.") \
	X(2, PROCESS_PRESENT, "process.present", PROCESS, IN, \
	  "The process was already running when recording started.") \
	X(3, PROCESS_FORK, "process.fork", PROCESS, OUT, \
	  "The process made a child process.") \
	X(4, PROCESS_EXEC, "process.exec", PROCESS, IN, \
	  "The process began to run a program, and is a new node.") \
	X(5, PROCESS_EXIT, "process.exit", PROCESS, NONE, \
	  "The last thread of the process ended.") \
	X(6, FILE_OPEN, "file.open", FILE, NONE, \
	  "The process was allowed to open an existing file.") \
	X(7, FILE_CREATE, "file.create", FILE, OUT, \
	  "The process created a file and opened it.") \
	X(8, FILE_READ, "file.read", FILE, IN, \
	  "The process read a file.") \
	X(9, FILE_WRITE, "file.write", FILE, OUT, \
	  "The process wrote to a file.") \
	X(10, FILE_RENAME, "file.rename", FILE, OUT, \
	  "The process moved a file from `file.old_path` to `file.path`.") \
	X(11, FILE_UNLINK, "file.unlink", FILE, MARK, \
	  "The process removed one name of a file.") \
	X(12, PIPE_READ, "pipe.read", IPC, IN, \
	  "The process read a pipe or FIFO.") \
	X(13, PIPE_WRITE, "pipe.write", IPC, OUT, \
	  "The process wrote to a pipe or FIFO.") \
	X(14, SOCKET_CONNECT, "socket.connect", NETWORK, OUT, \
	  "A connection that the process asked for was established.") \
	X(15, SOCKET_ACCEPT, "socket.accept", NETWORK, IN, \
	  "The process accepted a connection.") \
	X(16, SOCKET_SEND, "socket.send", NETWORK, OUT, \
	  "The process sent on a socket.") \
	X(17, SOCKET_RECEIVE, "socket.receive", NETWORK, IN, \
	  "The process received from a socket.")

/* X(number, identifier, value, JSON object or "", JSON key, meaning) */
#define PROVCAP_FIELDS(X) \
	X(1, COUNT, NUMBER, "", "count", \
	  "How many records are missing.") \
	X(2, CAUSE, TEXT, "", "cause", \
	  "Why they are: `dropped`, `overwritten` or `damaged`.") \
	X(3, FILE, NODE, "file", "id", \
	  "The file, directory, device or pipe.") \
	X(4, PATH, TEXT, "file", "path", \
	  "Its real path, as the process would spell it.") \
	X(5, OLD_PATH, TEXT, "file", "old_path", \
	  "Its path before the event.") \
	X(6, REPLACED, NODE, "replaced", "id", \
	  "The file that had the new path until then.") \
	X(7, ACCESS, TEXT, "", "access", \
	  "What the file was opened for: `r`, `w` or `rw`.") \
	X(8, SCRIPT, NODE, "script", "id", \
	  "The script that was run; `file` is then its interpreter.") \
	X(9, SCRIPT_PATH, TEXT, "script", "path", \
	  "The script's real path.") \
	X(10, ARGV, LIST, "", "argv", \
	  "The arguments, as the program received them.") \
	X(11, PREVIOUS, NODE, "previous", "id", \
	  "The process as it was before the exec.") \
	X(12, CHILD, NODE, "child", "id", \
	  "The new process.") \
	X(13, PARENT, NODE, "parent", "id", \
	  "The parent of the process.") \
	X(14, STATUS, NUMBER, "", "status", \
	  "The exit status.") \
	X(15, SIGNAL, NUMBER, "", "signal", \
	  "The number of the signal.") \
	X(16, SOCKET, NODE, "socket", "id", \
	  "The channel that the socket uses, the same at both ends.") \
	X(17, PROTOCOL, TEXT, "socket", "protocol", \
	  "The protocol, such as `tcp`.") \
	X(18, LOCAL, ADDRESS, "socket", "local", \
	  "The address and port of the process's own end.") \
	X(19, REMOTE, ADDRESS, "socket", "remote", \
	  "The address and port of the other end.") \
	X(20, SOCKET_INODE, NUMBER, "socket", "inode", \
	  "The inode number of the process's own socket.")

#define PROVCAP_EVENT_ENUMERATOR(number, id, ...) PROVCAP_EVENT_##id = (number),
#define PROVCAP_FIELD_ENUMERATOR(number, id, ...) PROVCAP_FIELD_##id = (number),

enum provcap_event_type {
	PROVCAP_EVENTS(PROVCAP_EVENT_ENUMERATOR)
	PROVCAP_EVENT_LIMIT
};

enum provcap_field_id {
	PROVCAP_FIELDS(PROVCAP_FIELD_ENUMERATOR)
	PROVCAP_FIELD_LIMIT
};

/* clang-format on */

#endif
