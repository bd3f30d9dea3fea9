// SPDX-License-Identifier: GPL-2.0
/*
 * Formats a record as one line of text, for read() on the device and for the
 * command line tools.
 */
#include "text.h"

struct line {
	char *next;
	char *end; /* one byte is left here, for the newline */
};

static void put_char(struct line *line, char c)
{
	if (line->next < line->end)
		*line->next++ = c;
}

static __printf(2, 3) void put(struct line *line, const char *format, ...)
{
	size_t room = line->end - line->next, length;
	va_list arguments;

	va_start(arguments, format);
	length = vsnprintf(line->next, room + 1, format, arguments);
	va_end(arguments);
	line->next += length < room ? length : room;
}

static bool needs_quotes(const u8 *text, size_t length)
{
	for (size_t i = 0; i < length; i++) {
		if (text[i] <= ' ' || text[i] > '~' ||
		    strchr("\"\\[]=", text[i]))
			return true;
	}
	return !length;
}

/*
 * Print bytes that a user chose, escaped so that they can neither end the line
 * nor send control codes to a terminal.
 */
static void put_text(struct line *line, const void *bytes, size_t length)
{
	const u8 *text = bytes;
	bool quoted = needs_quotes(text, length);

	if (quoted)
		put_char(line, '"');
	for (size_t i = 0; i < length; i++) {
		if (text[i] < ' ' || text[i] > '~') {
			put(line, "\\x%02x", text[i]);
			continue;
		}
		if (text[i] == '"' || text[i] == '\\')
			put_char(line, '\\');
		put_char(line, (char)text[i]);
	}
	if (quoted)
		put_char(line, '"');
}

static void put_list(struct line *line, const struct provcap_field *field)
{
	size_t offset = 0, length;
	const char *item;

	put_char(line, '[');
	while ((item = provcap_list_next(field, &offset, &length))) {
		put_text(line, item, length);
		if (offset < field->size)
			put_char(line, ' ');
	}
	put_char(line, ']');
}

/*
 * Node identities mean nothing to a person, so they are left out. Only if the
 * node is a process other than the record's own is its pid printed.
 */
static void put_node(struct line *line, const struct provcap_record *record,
		     const char *group, const struct provcap_node *node)
{
	if (node->kind == PROVCAP_NODE_PROCESS &&
	    node->number != record->process.pid)
		put(line, " %s.pid=%llu", group, node->number);
}

/*
 * What a record says of its process comes before the fields, as far as it is shown. Only
 * an exec has the rest, since that would be the same on each line.
 */
static bool is_shown_with_fields(const struct provcap_record *record, u16 id,
				 const struct provcap_field_info *info)
{
	if (id == PROVCAP_FIELD_PARENT_PID || id == PROVCAP_FIELD_PARENT_EXE ||
	    id == PROVCAP_FIELD_UNIT)
		return record->type == PROVCAP_EVENT_PROCESS_EXEC;
	return info->value != PROVCAP_VALUE_BYTES &&
	       id != PROVCAP_FIELD_HANDSHAKE &&
	       id != PROVCAP_FIELD_PARENT_PROCESS &&
	       strncmp(info->group, "process", strlen("process")) != 0;
}

static void put_field(struct line *line, const struct provcap_record *record,
		      const struct provcap_field *field)
{
	const struct provcap_field_info *info = provcap_field_info(field->id);
	const void *value = provcap_field_value(field);
	char address[PROVCAP_ADDRESS_MAX];

	if (!info || !is_shown_with_fields(record, field->id, info))
		return;
	if (info->value == PROVCAP_VALUE_NODE) {
		put_node(line, record, info->group, value);
		return;
	}

	put(line, " %s%s%s=", info->group, *info->group ? "." : "", info->key);
	switch (info->value) {
	case PROVCAP_VALUE_LIST:
		put_list(line, field);
		break;
	case PROVCAP_VALUE_FLAG:
		put(line, "%s", *(const u64 *)value ? "true" : "false");
		break;
	case PROVCAP_VALUE_NUMBER:
		put(line, "%lld", *(const s64 *)value);
		break;
	case PROVCAP_VALUE_OCTAL:
		put(line, "%04llo", *(const u64 *)value);
		break;
	case PROVCAP_VALUE_HEX:
		put(line, "0x%llx", *(const u64 *)value);
		break;
	case PROVCAP_VALUE_ADDRESS:
		provcap_text_address(address, value);
		put(line, "%s", address);
		break;
	default:
		put_text(line, value, field->size);
	}
}

/* Print " KEY=UID", and then the name from the field @name_id if the record has that. */
static void put_user(struct line *line, const struct provcap_record *record,
		     const char *key, u32 uid, u16 name_id)
{
	const struct provcap_field *name =
		uid ? provcap_record_find(record, name_id) : NULL;

	put(line, " %s=%u", key, uid);
	if (!name)
		return;
	put_char(line, '(');
	put_text(line, provcap_field_value(name), name->size);
	put_char(line, ')');
}

static void put_process(struct line *line, const struct provcap_record *record)
{
	const struct provcap_process *process = &record->process;

	put(line, " pid=%u", process->pid);
	put_user(line, record, "uid", process->uid, PROVCAP_FIELD_USER);
	if (process->euid != process->uid)
		put_user(line, record, "euid", process->euid,
			 PROVCAP_FIELD_EFFECTIVE_USER);
	if (record->session) {
		put_user(line, record, "login",
			 provcap_record_number(record, PROVCAP_FIELD_LOGIN_UID),
			 PROVCAP_FIELD_LOGIN_USER);
		put(line, " session=%u", record->session);
	}
	put(line, " comm=");
	put_text(line, process->comm,
		 strnlen(process->comm, sizeof(process->comm)));
}

/*
 * Write @record to @text, which has room for PROVCAP_LINE_MAX bytes. Returns the
 * length, newline included; there is no terminator.
 */
size_t provcap_text_record(char *text, const struct provcap_record *record)
{
	const struct provcap_event_info *info =
		provcap_event_info(record->type);
	struct line line = { text, text + PROVCAP_LINE_MAX - 1 };
	const struct provcap_field *field;
	char time[PROVCAP_TIME_MAX];

	provcap_text_time(time, record->time);
	put(&line, "%llu %s ", record->seq, time);
	if (info)
		put(&line, "%s", info->name);
	else
		put(&line, "unknown.%u", record->type);

	put_process(&line, record);
	provcap_for_each_field(field, record)
		put_field(&line, record, field);
	if (provcap_record_has_flag(record, PROVCAP_VALUE_DELETED))
		put(&line, " deleted");
	if (provcap_record_has_flag(record, PROVCAP_VALUE_TRUNCATED))
		put(&line, " truncated");

	*line.next++ = '\n';
	return line.next - text;
}

/* Write @time in RFC 3339 form, in UTC, to PROVCAP_TIME_MAX bytes at @text. */
void provcap_text_time(char *text, u64 time)
{
	struct tm tm;

	provcap_split_time(time / NSEC_PER_SEC, &tm);
	snprintf(text, PROVCAP_TIME_MAX, "%04u-%02u-%02uT%02u:%02u:%02u.%09uZ",
		 (u16)(tm.tm_year + 1900), (u8)(tm.tm_mon + 1), (u8)tm.tm_mday,
		 (u8)tm.tm_hour, (u8)tm.tm_min, (u8)tm.tm_sec,
		 (u32)(time % NSEC_PER_SEC));
}

/* Readers print several addresses for each record of a socket, and snprintf() is slow. */
static char *put_decimal(char *text, unsigned int number)
{
	char *end = text + 1;

	for (unsigned int rest = number / 10; rest; rest /= 10)
		end++;
	for (char *at = end; at > text; number /= 10)
		*--at = (char)('0' + number % 10);
	return end;
}

/*
 * Write @address as "192.0.2.1:80" or "[2001:db8::1]:80" to PROVCAP_ADDRESS_MAX
 * bytes at @text.
 */
void provcap_text_address(char *text, const struct provcap_address *address)
{
	const u8 *bytes = address->bytes;
	char host[46];

	if (address->family == AF_INET6) {
		provcap_print_ipv6(host, sizeof(host), bytes);
		snprintf(text, PROVCAP_ADDRESS_MAX, "[%s]:%u", host,
			 address->port);
		return;
	}
	for (int i = 0; i < 4; i++) {
		text = put_decimal(text, bytes[i]);
		*text++ = i < 3 ? '.' : ':';
	}
	*put_decimal(text, address->port) = '\0';
}
