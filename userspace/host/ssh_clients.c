// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/ssh_clients.h"

#include <arpa/inet.h>
#include <paths.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>
#include <utmpx.h>

#include "host/mosh.h"
#include "host/process.h"
#include "host/sessions.h"
#include "lists/syntax.h"

#define SSH_PORT 22
#define ANCESTORS_MAX 256

/* "CLIENT PORT SERVER PORT", "CLIENT PORT PORT" or "CLIENT". */
static void add_login(struct vec *logins, const char *text)
{
	const char *second = strchr(text, ' '), *last = strrchr(text, ' ');
	struct bw_flow flow;

	if (key_parse(text, strcspn(text, "% "), &flow))
		return;
	flow.src_port = second ? strtoul(second, NULL, 10) : 0;
	flow.dst_port = last ? strtoul(last, NULL, 10) : SSH_PORT;
	*vec_push(logins, struct bw_flow) = flow;
}

static void read_environment(struct vec *logins, pid_t pid)
{
	AUTO_FREE char *path = must_printf("/proc/%d/environ", pid), *variable = NULL;
	FILE *file = fopen(path, "re");
	size_t capacity = 0;

	while (file && getdelim(&variable, &capacity, '\0', file) > 0)
		if (!strncmp(variable, "SSH_CONNECTION=", strlen("SSH_CONNECTION=")) ||
		    !strncmp(variable, "SSH_CLIENT=", strlen("SSH_CLIENT=")))
			add_login(logins, strchr(variable, '=') + 1);
	if (file)
		fclose(file);
}

/*
 * Sessions with a terminal, whatever server they came through. mosh's host is "ADDRESS via mosh
 * [PID]" while a client is connected, and has no address otherwise.
 */
static void read_utmp(struct vec *logins)
{
	setutxent();
	for (const struct utmpx *login; (login = getutxent());) {
		const int32_t *word = login->ut_addr_v6;
		const int af = word[1] | word[2] | word[3] ? AF_INET6 : AF_INET;
		char client[INET6_ADDRSTRLEN] = "";

		if (login->ut_type != USER_PROCESS)
			continue;
		if (mosh_is_session(login->ut_pid))
			memcpy(client, login->ut_host, sizeof(client) - 1);
		else if ((af == AF_INET6 || word[0]) && process_is_root(login->ut_pid))
			inet_ntop(af, word, client, sizeof(client));
		client[strcspn(client, " ")] = '\0';
		add_login(logins, client);
	}
	endutxent();
}

/* On a system that keeps no utmp, only the address from which each session began is known. */
static void read_mosh_origins(const struct vec *servers, struct vec *logins)
{
	const pid_t *pid;

	vec_for_each(pid, servers)
		if (mosh_is_session(*pid))
			read_environment(logins, *pid);
}

/* Whoever started this command may allow any address, so their word is taken. sudo strips it. */
static void read_ancestors(struct vec *logins)
{
	pid_t pid = getpid();

	for (int depth = 0; pid && depth < ANCESTORS_MAX; depth++, pid = process_parent(pid))
		read_environment(logins, pid);
}

void ssh_clients_find(struct vec *logins, struct error *error)
{
	AUTO_VEC struct vec servers = { 0 };

	processes_running((const char *[]){ OPENSSH, DROPBEAR, MOSH, NULL }, &servers);
	sessions_find(&servers, logins, error);
	read_ancestors(logins);
	if (access(_PATH_UTMP, F_OK))
		read_mosh_origins(&servers, logins);
	else
		read_utmp(logins);
}
