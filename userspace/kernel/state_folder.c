// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* instance_file(): which folder on disk belongs to which pin directory. */
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#include "base/memory.h"
#include "kernel/instance.h"

#define STATE_DIR "/var/lib/bloomwall"
#define DEFAULT_NAME "default"

/* "sys-fs-bpf-edge" for /sys/fs/bpf/edge/. With @escapes, no two directories get one name. */
static char *name_after(const char *directory, bool escapes)
{
	char *name = must_calloc(strlen(directory) + 1, strlen("%2d")), *end = name;

	for (const char *at = directory; *at; at++) {
		if (escapes && (*at == '-' || *at == '%'))
			end += sprintf(end, "%%%02x", *at);
		else if (*at != '/')
			*end++ = *at;
		else if (end != name && at[1] && at[1] != '/')
			*end++ = '-';
	}
	return name;
}

static char *folder_named(const char *name)
{
	const char *root = getenv("BLOOMWALL_STATE_DIR");

	return must_printf("%s/%s", root && *root ? root : STATE_DIR, name);
}

/* Releases up to 0.2 escaped nothing. A folder that has generations is another directory's. */
static void adopt_released_folder(const char *folder)
{
	AUTO_FREE char *name = name_after(instance_pin_dir(), false);
	AUTO_FREE char *released = folder_named(name);
	AUTO_FREE char *generations = must_printf("%s/generations", released);

	if (strcmp(instance_pin_dir(), BW_PIN_DIR) != 0 && strcmp(released, folder) != 0 &&
	    access(folder, F_OK) && access(generations, F_OK))
		rename(released, folder);
}

char *instance_file(const char *name)
{
	AUTO_FREE char *own = name_after(instance_pin_dir(), true);
	AUTO_FREE char *usual = name_after(BW_PIN_DIR, true);
	AUTO_FREE char *folder = folder_named(strcmp(own, usual) ? own : DEFAULT_NAME);

	adopt_released_folder(folder);
	return must_printf("%s/%s", folder, name);
}
