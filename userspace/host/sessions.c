// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * A process's name and environment are anyone's to choose, and an attacker at the password prompt
 * has a connection. So the address is that of a socket which a server accepted as root, and it
 * counts only once that server shows that the client has logged in.
 */
#include "host/sessions.h"

#include <asm/byteorder.h>
#include <linux/inet_diag.h>
#include <linux/sock_diag.h>
#include <netinet/tcp.h>
#include <stdlib.h>

#include "host/address.h"
#include "host/process.h"
#include "links/netlink.h"

/* A socket of a process that serves one logged-in client. */
struct held_socket {
	uint64_t inode;
	pid_t holder;
	bool connected; /* as TCP: @flow is set */
	bool listening; /* as TCP: @flow.dst_port is set */
	struct bw_flow flow;
};

struct scan {
	struct vec sockets; /* struct held_socket */
	bool root_listens[UINT16_MAX + 1];
};

static bool is_root_server(pid_t pid, const char *program)
{
	return process_runs(pid, program) && process_is_root(pid);
}

/* "sshd: alice" or "sshd-session: alice@pts/0". Until the login, each title has a [word]. */
static bool has_session_title(pid_t pid)
{
	char title[256];
	const char *user;

	process_read(pid, "cmdline", title, sizeof(title));
	user = strstr(title, ": ");
	return user && user[2] && !strpbrk(user + 2, " [");
}

/* Of a user's session, the monitor that stays root holds the client's socket and no other. */
static pid_t openssh_holder(pid_t pid)
{
	const pid_t holder = process_is_root(pid) ? pid : process_parent(pid);

	return has_session_title(pid) && is_root_server(holder, OPENSSH) ? holder : 0;
}

static bool pipe_leads(pid_t from, pid_t to)
{
	AUTO_VEC struct vec these = { 0 }, those = { 0 };
	const uint64_t *a, *b;

	process_inodes(from, "pipe", S_IWUSR, &these);
	process_inodes(to, "pipe", S_IRUSR, &those);
	vec_for_each(a, &these)
		vec_for_each(b, &those)
			if (*a == *b)
				return true;
	return false;
}

/*
 * Until the login, Dropbear keeps a pipe to its listener. Under inetd there is no listener, and
 * only a child that is not Dropbear shows a login.
 */
static pid_t dropbear_holder(pid_t pid)
{
	const pid_t parent = process_parent(pid);
	AUTO_FREE char *file = must_printf("task/%d/children", pid);
	char children[256];

	if (is_root_server(parent, DROPBEAR) && !pipe_leads(pid, parent))
		return pid;
	if (!process_is_root(pid))
		return 0;
	process_read(pid, file, children, sizeof(children));
	for (char *at = children; (pid_t)strtol(at, NULL, 10);)
		if (!process_runs((pid_t)strtol(at, &at, 10), DROPBEAR))
			return pid;
	return 0;
}

static void add_sockets(struct vec *sockets, pid_t holder)
{
	AUTO_VEC struct vec inodes = { 0 };
	const uint64_t *inode;

	process_inodes(holder, "socket", S_IRUSR, &inodes);
	vec_for_each(inode, &inodes)
		*vec_push(sockets, struct held_socket) =
			(struct held_socket){ .inode = *inode, .holder = holder };
}

static void find_holders(const struct vec *pids, struct vec *sockets)
{
	const pid_t *pid;

	vec_for_each(pid, pids) {
		pid_t holder = 0;

		if (process_runs(*pid, OPENSSH))
			holder = openssh_holder(*pid);
		else if (process_runs(*pid, DROPBEAR))
			holder = dropbear_holder(*pid);
		if (holder)
			add_sockets(sockets, holder);
	}
}

static int by_inode(const void *left, const void *right)
{
	const struct held_socket *a = left, *b = right;

	return (a->inode > b->inode) - (a->inode < b->inode);
}

static int by_holder(const void *left, const void *right)
{
	const struct held_socket *a = left, *b = right;

	return a->holder - b->holder ?: by_inode(a, b);
}

static void read_socket(const struct nlmsghdr *message, void *context)
{
	const struct inet_diag_msg *info = mnl_nlmsg_get_payload(message);
	const bool listening = info->idiag_state == TCP_LISTEN;
	struct scan *scan = context;
	struct held_socket *held =
		bsearch(&(struct held_socket){ .inode = info->idiag_inode }, scan->sockets.items,
			scan->sockets.count, sizeof(*held), by_inode);

	scan->root_listens[__be16_to_cpu(info->id.idiag_sport)] |= listening && !info->idiag_uid;
	if (!held || info->idiag_uid)
		return;
	held->listening = listening;
	held->connected = !listening;
	held->flow = flow_from(info->idiag_family, info->id.idiag_dst);
	held->flow.src_port = __be16_to_cpu(info->id.idiag_dport);
	held->flow.dst_port = __be16_to_cpu(info->id.idiag_sport);
}

static void describe_sockets(struct scan *scan, struct error *error)
{
	struct inet_diag_req_v2 request = { .sdiag_family = AF_INET,
					    .sdiag_protocol = IPPROTO_TCP,
					    .idiag_states =
						    1 << TCP_ESTABLISHED | 1 << TCP_LISTEN };
	const struct netlink_question question = { .bus = NETLINK_SOCK_DIAG,
						   .type = SOCK_DIAG_BY_FAMILY,
						   .header = &request,
						   .header_bytes = sizeof(request),
						   .each = read_socket,
						   .context = scan };

	qsort(scan->sockets.items, scan->sockets.count, sizeof(struct held_socket), by_inode);
	if (!netlink_ask(&question, error)) {
		request.sdiag_family = AF_INET6;
		netlink_ask(&question, error);
	}
	qsort(scan->sockets.items, scan->sockets.count, sizeof(struct held_socket), by_holder);
}

/*
 * A holder may forward ports too. The client came in where root listens, and the holder does not.
 */
static void add_client(struct vec *logins, const struct scan *scan, const struct held_socket *first,
		       const struct held_socket *end)
{
	size_t connections = 0, listeners = 0;

	for (const struct held_socket *held = first; held < end; held++) {
		connections += held->connected;
		listeners += held->listening;
	}
	for (const struct held_socket *held = first; held < end; held++) {
		bool client = held->connected && (scan->root_listens[held->flow.dst_port] ||
						  (connections == 1 && !listeners));

		for (const struct held_socket *own = first; client && own < end; own++)
			client = !own->listening || own->flow.dst_port != held->flow.dst_port;
		if (client)
			*vec_push(logins, struct bw_flow) = held->flow;
	}
}

void sessions_find(const struct vec *pids, struct vec *logins, struct error *error)
{
	AUTO_FREE struct scan *scan = must_calloc(1, sizeof(*scan));
	const struct held_socket *first, *next, *end;

	find_holders(pids, &scan->sockets);
	if (!scan->sockets.count)
		return;
	describe_sockets(scan, error);
	first = scan->sockets.items;
	for (end = first + scan->sockets.count; first < end; first = next) {
		for (next = first; next < end && next->holder == first->holder;)
			next++;
		add_client(logins, scan, first, next);
	}
	vec_free(&scan->sockets);
}
