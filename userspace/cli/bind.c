// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
#include "base/message.h"
#include "cli/commands.h"
#include "cli/usage.h"
#include "kernel/device.h"
#include "kernel/instance.h"
#include "uapi/bloomwall.h"

int command_bind(int argc, char **argv)
{
	static const struct usage usage = {
		.doc = "Serve this filter on " BLOOMWALL_DEVICE
		       ", in place of any other instance's. "
		       "`load` and `attach` do it themselves if the device is there and free.\v"
		       "Example:\n  modprobe bloomwall && bloomwall bind",
	};
	AUTO_INSTANCE struct instance instance = { 0 };

	usage_parse(&usage, argc, argv);
	if (instance_open(&instance, INSTANCE_READ) || device_bind(&instance, true))
		return EXIT_ERROR;
	if (!device_is_bound(instance.state_fd)) {
		say("there is no " BLOOMWALL_DEVICE "; load the module with `modprobe bloomwall`");
		return EXIT_ERROR;
	}
	return EXIT_OK;
}
