// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <unistd.h>

#include "base/libexec.h"
#include "base/memory.h"
#include "cli/commands.h"
#include "report/terminal.h"

int command_serve(int argc, char **argv)
{
	AUTO_FREE char *program = libexec_path("bloomwall-serve");

	(void)argc;
	execv(program, argv);
	say("cannot run %s: %m", program);
	return EXIT_ERROR;
}
