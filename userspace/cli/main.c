// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <argp.h>
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "base/message.h"
#include "cli/commands.h"

static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ "attach", command_attach, "Filter an interface, loading lists first if any are given" },
	{ "detach", command_detach, "Stop filtering an interface" },
	{ "load", command_load, "Replace the whole set of lists" },
	{ "confirm", command_confirm, "Keep what --try loaded" },
	{ "unload", command_unload, "Detach everywhere and remove all state" },
	{ "status", command_status, "Show interfaces, lists, memory and counters" },
	{ "test", command_test, "Say whether keys are blocked" },
	{ "why", command_why, "Show every list, ban and allowance that decides a key" },
	{ "add", command_add, "Ban entries at once" },
	{ "allow", command_allow, "Allow entries at once" },
	{ "del", command_del, "Remove live bans and allowances" },
	{ "bans", command_bans, "Print the live bans and allowances" },
	{ "export", command_export, "Print what is blocked, as merged prefixes" },
	{ "check", command_check, "Read lists and report what they hold" },
	{ "build", command_build, "Compile lists to a filter file" },
	{ "plan", command_plan, "Size a Bloom filter" },
	{ "inspect", command_inspect, "Draw the Bloom filter's bits" },
	{ "replay", command_replay, "Run a packet capture through lists" },
	{ "update", command_update, "Fetch the configured feeds and reload" },
	{ "monitor", command_monitor, "Show packets as they are dropped or passed" },
	{ "top", command_top, "Show the busiest sources, listed or not" },
	{ "metrics", command_metrics, "Print the counters for Prometheus" },
	{ "serve", command_serve, "Tell proxies and mail servers whether a client is listed" },
	{ "bind", command_bind, "Serve this filter on /dev/bloomwall" },
	{ "service", command_service, "The steps that the systemd units run" },
};

static int print_help(void)
{
	puts("Usage: bloomwall [COMMAND] [OPTION...] [ARGUMENT...]\n"
	     "Drop blocklisted packets at the NIC. With no command, show the status.\n");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++)
		printf("  %-8s %s\n", commands[i].name, commands[i].summary);
	puts("\nExample:\n  bloomwall attach eth0 ipsum.txt spamhaus-drop.txt\n\n"
	     "`bloomwall COMMAND --help` gives a command's options and an example.");
	return EXIT_OK;
}

static int dispatch(int argc, char **argv)
{
	if (!strcmp(argv[0], "--help") || !strcmp(argv[0], "-h") || !strcmp(argv[0], "help"))
		return print_help();
	if (!strcmp(argv[0], "--version")) {
		puts("bloomwall " BLOOMWALL_VERSION);
		return EXIT_OK;
	}
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (!strcmp(argv[0], commands[i].name)) {
			AUTO_FREE char *title = must_printf("bloomwall %s", argv[0]);

			argv[0] = title; /* argp puts it in its messages */
			return commands[i].run(argc, argv);
		}
	}
	say("there is no command \"%s\"; see `bloomwall --help`", argv[0]);
	return EXIT_ERROR;
}

/* So that no file or lock takes a closed one's number. Reading and writing it still fail. */
static int reserve_standard_fds(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_PATH) < 0)
			return fail("cannot open /dev/null: %m");
	return 0;
}

int main(int argc, char **argv)
{
	int status;

	if (reserve_standard_fds())
		return EXIT_ERROR;
	argp_err_exit_status = EXIT_ERROR;
	setvbuf(stderr, NULL, _IOLBF, 0);
	if (argc < 2 || !strcmp(argv[1], "--json")) {
		argv[0] = (char[]){ "status" };
		status = dispatch(argc, argv);
	} else {
		status = dispatch(argc - 1, argv + 1);
	}
	if (fflush(stdout) || ferror(stdout)) {
		say("cannot write the output: %m");
		return EXIT_ERROR;
	}
	return status;
}
