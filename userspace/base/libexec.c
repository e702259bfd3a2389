// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/libexec.h"

#include <libgen.h>
#include <stdlib.h>
#include <unistd.h>

#include "base/memory.h"

char *libexec_path(const char *program)
{
	AUTO_FREE char *command = realpath("/proc/self/exe", NULL);
	const char *folder = command ? dirname(command) : "/usr/sbin";
	char *beside = must_printf("%s/%s", folder, program);

	if (!access(beside, X_OK))
		return beside;
	free(beside);
	return must_printf("%s/../libexec/bloomwall/%s", folder, program);
}
