// SPDX-License-Identifier: GPL-2.0
/*
 * Makes socket.present annotations for the sockets that are open when recording
 * starts. /proc/PID/fd gives the owners of each socket's inode, and a sock_diag
 * dump of each network namespace gives its addresses.
 */
#include <fcntl.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <linux/unix_diag.h>
#include <netinet/tcp.h>
#include <netlink/attr.h>
#include <netlink/msg.h>
#include <netlink/netlink.h>
#include <sched.h>
#include <unistd.h>

#include "annotation.h"
#include "sockets.h"

#define SOCKET_LINK "socket:["

struct scan {
	GHashTable *owners; /* by inode, a GPtrArray of processes */
	GHashTable *namespaces; /* by inode, one process that has sockets there */
	GPtrArray *records;
	const char *protocol; /* of the dump in progress */
};

static void add_owner(struct scan *scan, u64 inode,
		      const struct provcap_process *process)
{
	void *key = GSIZE_TO_POINTER(inode);
	GPtrArray *owners = g_hash_table_lookup(scan->owners, key);

	if (!owners) {
		owners = g_ptr_array_new();
		g_hash_table_insert(scan->owners, key, owners);
	}
	if (!owners->len || owners->pdata[owners->len - 1] != process)
		g_ptr_array_add(owners, (void *)process);
	g_hash_table_insert(scan->namespaces, GUINT_TO_POINTER(process->net_ns),
			    (void *)process);
}

static void find_owned(struct scan *scan, const struct provcap_process *process)
{
	g_autofree char *folder = g_strdup_printf("/proc/%u/fd", process->tid);
	g_autoptr(GDir) descriptors = g_dir_open(folder, 0, NULL);
	const char *name;

	while (descriptors && (name = g_dir_read_name(descriptors))) {
		g_autofree char *path = g_build_filename(folder, name, NULL);
		g_autofree char *link = g_file_read_link(path, NULL);

		if (link && g_str_has_prefix(link, SOCKET_LINK))
			add_owner(scan,
				  g_ascii_strtoull(link + strlen(SOCKET_LINK),
						   NULL, 10),
				  process);
	}
}

static struct provcap_record *begin_socket(const struct scan *scan, u32 inode,
					   u8 state)
{
	struct provcap_record *record = provcap_annotation_new(
		PROVCAP_EVENT_SOCKET_PRESENT, &(struct provcap_process){ 0 });

	provcap_annotation_put_string(&record, PROVCAP_FIELD_PROTOCOL,
				      scan->protocol);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_SOCKET_INODE,
				      inode);
	provcap_annotation_put_number(&record, PROVCAP_FIELD_LISTENING,
				      state == TCP_LISTEN);
	return record;
}

static void annotate_each_owner(struct scan *scan, u32 inode,
				struct provcap_record *record)
{
	const GPtrArray *owners =
		g_hash_table_lookup(scan->owners, GUINT_TO_POINTER(inode));

	for (guint i = 0; owners && i < owners->len; i++) {
		record->process = *(struct provcap_process *)owners->pdata[i];
		g_ptr_array_add(scan->records, g_memdup2(record, record->size));
	}
}

static void put_address(struct provcap_record **record, u16 id, u8 family,
			const __be32 *host, __be16 port)
{
	struct provcap_address address;

	provcap_address_set(&address, family, host, ntohs(port));
	if (port)
		provcap_annotation_put(record, id, &address, sizeof(address));
}

static int on_inet_socket(struct nl_msg *message, void *scan)
{
	const struct inet_diag_msg *socket = nlmsg_data(nlmsg_hdr(message));
	g_autofree struct provcap_record *record =
		begin_socket(scan, socket->idiag_inode, socket->idiag_state);

	put_address(&record, PROVCAP_FIELD_LOCAL, socket->idiag_family,
		    socket->id.idiag_src, socket->id.idiag_sport);
	put_address(&record, PROVCAP_FIELD_REMOTE, socket->idiag_family,
		    socket->id.idiag_dst, socket->id.idiag_dport);
	annotate_each_owner(scan, socket->idiag_inode, record);
	return NL_OK;
}

static int on_unix_socket(struct nl_msg *message, void *scan)
{
	const struct unix_diag_msg *socket = nlmsg_data(nlmsg_hdr(message));
	const struct nlattr *name = nlmsg_find_attr(
		nlmsg_hdr(message), sizeof(*socket), UNIX_DIAG_NAME);
	g_autofree struct provcap_record *record =
		begin_socket(scan, socket->udiag_ino, socket->udiag_state);

	if (name && nla_len(name)) {
		const char *text = nla_data(name);
		size_t size = nla_len(name);

		/* A path ends at its NUL; an abstract name starts with one. */
		provcap_annotation_put(&record, PROVCAP_FIELD_LOCAL_NAME, text,
				       *text ? strnlen(text, size) : size);
	}
	annotate_each_owner(scan, socket->udiag_ino, record);
	return NL_OK;
}

/*
 * The kernel puts the error of a dump, such as that the protocol's module cannot
 * be loaded, in the message that ends it. libnl does not look there.
 */
static int on_end(struct nl_msg *message, void *unused)
{
	const struct nlmsghdr *header = nlmsg_hdr(message);
	const int *error = nlmsg_data(header);

	if (nlmsg_datalen(header) >= (int)sizeof(*error) && *error < 0)
		return -nl_syserr2nlerr(*error);
	return NL_STOP;
}

static int dump(struct scan *scan, struct nl_sock *link, u8 family, u8 protocol)
{
	struct inet_diag_req_v2 inet = { .sdiag_family = family,
					 .sdiag_protocol = protocol,
					 .idiag_states = ~0U };
	struct unix_diag_req local = { .sdiag_family = family,
				       .udiag_states = ~0U,
				       .udiag_show = UDIAG_SHOW_NAME };
	bool is_local = family == AF_UNIX;
	int result;

	nl_socket_modify_cb(link, NL_CB_VALID, NL_CB_CUSTOM,
			    is_local ? on_unix_socket : on_inet_socket, scan);
	nl_socket_modify_cb(link, NL_CB_FINISH, NL_CB_CUSTOM, on_end, NULL);
	result = nl_send_simple(link, SOCK_DIAG_BY_FAMILY, NLM_F_DUMP,
				is_local ? (void *)&local : &inet,
				is_local ? sizeof(local) : sizeof(inet));
	return result < 0 ? result : nl_recvmsgs_default(link);
}

/*
 * Dump all sockets of the calling thread's network namespace. Returns a libnl
 * error, or zero.
 */
static int dump_all(struct scan *scan)
{
	static const struct {
		u8 family;
		u8 protocol;
		const char *name;
	} kinds[] = {
		{ AF_INET, IPPROTO_TCP, "tcp" },
		{ AF_INET6, IPPROTO_TCP, "tcp" },
		{ AF_INET, IPPROTO_UDP, "udp" },
		{ AF_INET6, IPPROTO_UDP, "udp" },
		{ AF_UNIX, 0, "unix" },
	};
	int failure = 0;

	for (size_t i = 0; i < G_N_ELEMENTS(kinds); i++) {
		struct nl_sock *link = nl_socket_alloc();
		int result = link ? nl_connect(link, NETLINK_SOCK_DIAG) :
				    -NLE_NOMEM;

		scan->protocol = kinds[i].name;
		if (result >= 0)
			result = dump(scan, link, kinds[i].family,
				      kinds[i].protocol);
		failure = result < 0 ? result : failure;
		nl_socket_free(link);
	}
	return failure;
}

/*
 * Enter each network namespace in turn, and dump its sockets. This runs in a
 * thread of its own, so that the recorder's namespace never has to be restored.
 */
static void *visit_namespaces(void *context)
{
	struct scan *scan = context;
	GHashTableIter iterator;
	int failure = 0;
	void *process;

	g_hash_table_iter_init(&iterator, scan->namespaces);
	while (g_hash_table_iter_next(&iterator, NULL, &process)) {
		g_autofree char *path = g_strdup_printf(
			"/proc/%u/ns/net",
			((struct provcap_process *)process)->tid);
		int fd = open(path, O_RDONLY | O_CLOEXEC);
		int result;

		/* The process has exited meanwhile. */
		if (fd < 0)
			continue;
		result = setns(fd, CLONE_NEWNET) ? -NLE_PERM : dump_all(scan);
		failure = result ?: failure;
		close(fd);
	}
	return GINT_TO_POINTER(failure);
}

bool provcap_sockets_describe(const GArray *processes, GPtrArray *records,
			      GError **error)
{
	g_autoptr(GHashTable) owners = g_hash_table_new_full(
		NULL, NULL, NULL, (GDestroyNotify)g_ptr_array_unref);
	g_autoptr(GHashTable) namespaces = g_hash_table_new(NULL, NULL);
	struct scan scan = { owners, namespaces, records, NULL };
	int failure;

	for (guint i = 0; i < processes->len; i++)
		find_owned(&scan, &g_array_index(processes,
						 struct provcap_process, i));

	failure = GPOINTER_TO_INT(g_thread_join(
		g_thread_new("provcap", visit_namespaces, &scan)));
	return !failure ||
	       provcap_fail(
		       error,
		       "cannot list all the sockets that are already open (%s): their traffic is still recorded; load tcp_diag, udp_diag and unix_diag to have them listed",
		       nl_geterror(failure));
}
