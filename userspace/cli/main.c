// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <fcntl.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "cli/commands.h"
#include "report/terminal.h"

/* In the order of the help. A row with only a summary is a heading. */
static const struct command {
	const char *name;
	int (*run)(int argc, char **argv);
	const char *summary;
} commands[] = {
	{ .summary = "Everyday" },
	{ "status", command_status, "Show interfaces, lists, memory and counters" },
	{ "why", command_why, "Show every list, ban and allowance that decides a key" },
	{ "test", command_test, "Say whether keys are blocked" },
	{ "add", command_add, "Ban entries at once" },
	{ "limit", command_limit, "Drop what is sent above a rate" },
	{ "allow", command_allow, "Allow entries at once" },
	{ "del", command_del, "Remove live bans and allowances" },
	{ "bans", command_bans, "Print the live bans and allowances" },
	{ .summary = "Changing the filter" },
	{ "attach", command_attach, "Filter an interface, loading lists first if any are given" },
	{ "detach", command_detach, "Stop filtering an interface" },
	{ "load", command_load, "Replace the whole set of lists" },
	{ "update", command_update, "Fetch the configured feeds and reload" },
	{ "confirm", command_confirm, "Keep what --try loaded" },
	{ "unload", command_unload, "Detach everywhere and remove all state" },
	{ .summary = "History" },
	{ "log", command_log, "Show who changed what and when, or the past of one address" },
	{ "diff", command_diff, "Show what the last change did, or how two generations differ" },
	{ "rollback", command_rollback, "Put an earlier generation in force again" },
	{ .summary = "Watching traffic" },
	{ "top", command_top, "Show the busiest sources, listed or not" },
	{ "monitor", command_monitor, "Show packets as they are dropped or passed" },
	{ "metrics", command_metrics, "Print the counters for Prometheus" },
	{ "replay", command_replay, "Run a packet capture through lists" },
	{ .summary = "Lists and filter files" },
	{ "check", command_check, "Read lists and report what they hold" },
	{ "export", command_export, "Print what is blocked, as merged prefixes" },
	{ "build", command_build, "Compile lists to a filter file" },
	{ "plan", command_plan, "Size a Bloom filter" },
	{ "inspect", command_inspect, "Draw the Bloom filter's bits" },
	{ .summary = "For other programs" },
	{ "serve", command_serve, "Tell proxies and mail servers whether a client is listed" },
	{ "bind", command_bind, "Serve this filter on /dev/bloomwall" },
	{ "service", command_service, "The steps that the systemd units run" },
};

static int print_help(void)
{
	puts("Usage: bloomwall [COMMAND] [OPTION...] [ARGUMENT...]\n"
	     "Drop blocklisted packets at the NIC. With no command, show the status.");
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].name)
			printf("  %-8s %s\n", commands[i].name, commands[i].summary);
		else
			printf("\n%s:\n", commands[i].summary);
	}
	puts("\nExample:\n  bloomwall attach eth0 ipsum.txt spamhaus-drop.txt\n\n"
	     "`bloomwall help COMMAND` gives a command's options and an example.");
	return EXIT_OK;
}

static int run_command(int argc, char **argv)
{
	for (size_t i = 0; i < ARRAY_SIZE(commands); i++) {
		if (commands[i].name && !strcmp(argv[0], commands[i].name)) {
			AUTO_FREE char *title = must_printf("bloomwall %s", argv[0]);

			argv[0] = title; /* argp puts it in its messages */
			return commands[i].run(argc, argv);
		}
	}
	say("there is no command \"%s\"; see `bloomwall --help`", argv[0]);
	return EXIT_ERROR;
}

static bool asks_for_help(const char *word)
{
	return !strcmp(word, "help") || !strcmp(word, "--help") || !strcmp(word, "-h");
}

static int dispatch(int argc, char **argv)
{
	if (!strcmp(argv[0], "--version")) {
		puts("bloomwall " BLOOMWALL_VERSION);
		return EXIT_OK;
	}
	if (!asks_for_help(argv[0]))
		return run_command(argc, argv);
	if (argc < 2 || asks_for_help(argv[1]))
		return print_help();
	return run_command(2, (char *[]){ argv[1], (char[]){ "--help" }, NULL });
}

/* So that no file or lock takes a closed one's number. Reading and writing it still fail. */
static int reserve_standard_fds(void)
{
	for (int fd = STDIN_FILENO; fd <= STDERR_FILENO; fd++)
		if (fcntl(fd, F_GETFD) < 0 && open("/dev/null", O_PATH) < 0)
			return error_fail(&terminal, "cannot open /dev/null: %m");
	return 0;
}

int main(int argc, char **argv)
{
	int status;

	if (reserve_standard_fds())
		return EXIT_ERROR;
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
