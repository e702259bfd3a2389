// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/*
 * sudo strips SSH_CONNECTION and a timer never had it, so this looks at other processes. A
 * connection alone proves nothing: an attacker at the password prompt has one.
 */
#include "host/ssh_clients.h"

#include <arpa/inet.h>
#include <dirent.h>
#include <errno.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>
#include <utmpx.h>

#include "lists/syntax.h"

#define SSH_PORT 22

struct process {
	pid_t pid;
	pid_t parent;
	bool ssh_server;
};

static int process_compare(const void *a, const void *b)
{
	return ((const struct process *)a)->pid - ((const struct process *)b)->pid;
}

static void read_process(struct vec *processes, int proc, pid_t pid)
{
	char path[32], stat[128], *name, *name_end;
	AUTO_CLOSE int fd = -1;
	ssize_t size;

	sprintf(path, "%d/stat", pid);
	fd = openat(proc, path, O_RDONLY | O_CLOEXEC);
	size = fd < 0 ? -1 : read(fd, stat, sizeof(stat) - 1);
	stat[size < 0 ? 0 : size] = '\0';
	name = strchr(stat, '(');
	name_end = strrchr(stat, ')');
	if (name && name_end && strlen(name_end) > strlen(") S "))
		*vec_push(processes, struct process) = (struct process){
			.pid = pid,
			.parent = (pid_t)strtol(name_end + strlen(") S "), NULL, 10),
			.ssh_server = !strncmp(name, "(sshd", 5) || !strncmp(name, "(dropbear", 9),
		};
}

static void read_processes(struct vec *processes)
{
	DIR *proc = opendir("/proc");

	if (!proc)
		return;
	for (const struct dirent *entry; (entry = readdir(proc));) {
		const pid_t pid = (pid_t)strtol(entry->d_name, NULL, 10);

		if (pid > 0)
			read_process(processes, dirfd(proc), pid);
	}
	closedir(proc);
	if (processes->count)
		qsort(processes->items, processes->count, sizeof(struct process), process_compare);
}

static const struct process *find_process(const struct vec *processes, pid_t pid)
{
	const struct process wanted = { .pid = pid };

	if (!processes->count)
		return NULL;
	return bsearch(&wanted, processes->items, processes->count, sizeof(wanted),
		       process_compare);
}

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

/* Sessions with a terminal, whatever server they came through. */
static void read_logins(struct vec *logins)
{
	setutxent();
	for (const struct utmpx *login; (login = getutxent());) {
		const int32_t *word = login->ut_addr_v6;
		const int af = word[1] | word[2] | word[3] ? AF_INET6 : AF_INET;
		char client[INET6_ADDRSTRLEN];

		if (login->ut_type == USER_PROCESS && (af == AF_INET6 || word[0]) &&
		    (!kill(login->ut_pid, 0) || errno == EPERM))
			add_login(logins, inet_ntop(af, word, client, sizeof(client)));
	}
	endutxent();
}

void ssh_clients_find(struct vec *logins)
{
	AUTO_VEC struct vec processes = { 0 };
	const struct process *process;

	read_processes(&processes);
	process = find_process(&processes, getpid());
	for (size_t depth = 0; process && depth < processes.count; depth++) {
		read_environment(logins, process->pid);
		process = find_process(&processes, process->parent);
	}
	/* A server starts a command that is not itself only for a user who has logged in. */
	vec_for_each(process, &processes) {
		const struct process *parent = find_process(&processes, process->parent);

		if (parent && parent->ssh_server && !process->ssh_server)
			read_environment(logins, process->pid);
	}
	read_logins(logins);
}
