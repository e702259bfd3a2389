// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "host/mosh.h"

#include <stdio.h>
#include <stdlib.h>

#include "host/process.h"

bool mosh_is_session(pid_t pid)
{
	return process_runs(pid, MOSH) && process_runs_roots_file(pid) &&
	       process_user_may_log_in(pid);
}

/* From /proc, since netlink lists UDP sockets only with a module that a host may lack. */
static void read_ports(const char *path, const struct vec *inodes, struct vec *ports)
{
	FILE *table = inodes->count ? fopen(path, "re") : NULL;
	char line[256], port[5], inode[21];
	const uint64_t *held;

	if (!table)
		return;
	while (fgets(line, sizeof(line), table)) {
		if (sscanf(line, "%*s %*[0-9A-F]:%4s %*s %*s %*s %*s %*s %*s %*s %20s", port,
			   inode) != 2)
			continue;
		vec_for_each(held, inodes)
			if (*held == strtoull(inode, NULL, 10))
				*vec_push(ports, uint16_t) = strtoul(port, NULL, 16);
	}
	fclose(table);
}

void mosh_find_ports(struct vec *ports)
{
	AUTO_VEC struct vec pids = { 0 }, inodes = { 0 };
	const pid_t *pid;

	processes_running((const char *[]){ MOSH, NULL }, &pids);
	vec_for_each(pid, &pids)
		if (mosh_is_session(*pid))
			process_inodes(*pid, "socket", S_IRUSR, &inodes);
	read_ports("/proc/net/udp", &inodes, ports);
	read_ports("/proc/net/udp6", &inodes, ports);
}
