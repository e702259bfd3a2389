// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "cli/interface_option.h"

#include <stdlib.h>

#include "report/terminal.h"

static error_t parse(int key, char *argument, struct argp_state *state)
{
	struct named_interface *interface = state->input;

	if (key != 'i')
		return ARGP_ERR_UNKNOWN;
	if (named_interface_find(interface, argument, &terminal))
		exit(argp_err_exit_status);
	if (!interface->exists)
		say("there is no interface \"%s\" here; this is what one of that name would get",
		    argument);
	return 0;
}

const struct argp interface_argp = {
	.options =
		(const struct argp_option[]){
			{ "interface", 'i', "IFACE", 0,
			  "Ask only the lists that apply on this interface, not all", 0 },
			{ 0 },
		},
	.parser = parse,
};
