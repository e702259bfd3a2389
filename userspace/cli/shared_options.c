// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/shared_options.h"

#include <stdlib.h>

#include "cli/outcome.h"
#include "report/terminal.h"

void option_json(bool *json)
{
	option_flag("json", json, "Print JSON");
}

static void read_interface(void *target, const char *name, char *value)
{
	struct named_interface *interface = target;

	(void)name;
	if (named_interface_find(interface, value, &terminal))
		exit(EXIT_ERROR);
	if (!interface->exists)
		say("there is no interface \"%s\" here; this is what one of that name would get",
		    value);
}

void option_interface(struct named_interface *interface)
{
	option_call("interface", "IFACE", read_interface, interface,
		    "Ask only the lists that apply on this interface, not all")
		->letter = 'i';
}

static void read_hashes(void *hashes, const char *name, char *value)
{
	(void)name;
	*(uint32_t *)hashes = count_argument(value, APPROX_HASHES_MAX);
}

void options_approx_size(struct approx_request *approx)
{
	option_count("bits", "M", &approx->bits, APPROX_BITS_MAX,
		     "Give the approximate filter exactly this many bits");
	option_call("hashes", "K", read_hashes, &approx->hashes,
		    "Set this many bits for each of its keys");
}

void options_change(struct load_request *request)
{
	option_flag("dry-run", &request->dry_run, "Show what would change, and change nothing");
	option_duration("try", &request->trial, "60s or 5m",
			"Undo this after TIME, unless `bloomwall confirm` is run");
	options_outcome();
}
