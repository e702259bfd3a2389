// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include <unistd.h>

#include "base/options.h"
#include "cli/commands.h"
#include "cli/outcome.h"
#include "kernel/device.h"
#include "kernel/instance.h"
#include "report/terminal.h"
#include "uapi/bloomwall.h"

int command_bind(int argc, char **argv)
{
	static const char doc[] =
		"Serve this filter on " BLOOMWALL_DEVICE ", in place of any other instance's. "
		"Loading the module binds the default instance, and `load` and `attach` "
		"bind theirs if the device is free.\v"
		"Example:\n  BLOOMWALL_PIN_DIR=/sys/fs/bpf/edge bloomwall bind";
	AUTO_INSTANCE struct instance instance = { 0 };
	bool was_bound;
	int result;

	options_outcome();
	options_parse(argc, argv, NULL, doc);
	if (access("/sys/module/bloomwall", F_OK) || access(BLOOMWALL_DEVICE, F_OK)) {
		error_set(&terminal, "there is no " BLOOMWALL_DEVICE
				     "; load the module with `modprobe bloomwall`");
		return outcome_finish(false, -1);
	}
	result = instance_try_open(&instance, INSTANCE_READ, &terminal);
	if (result == INSTANCE_ABSENT) {
		say("nothing is loaded yet; the first load binds " BLOOMWALL_DEVICE
		    " if it is free");
		return outcome_finish(false, 0);
	}
	if (result)
		return outcome_finish(false, -1);
	was_bound = device_is_bound(instance.state_fd);
	if (device_bind(&instance, true, &terminal))
		return outcome_finish(false, -1);
	return outcome_finish(!was_bound, 0);
}
