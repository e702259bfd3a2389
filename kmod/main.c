// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* /dev/bloomwall. uapi/bloomwall.h says what it does. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>

#include "binding.h"
#include "mmap.h"
#include "notice.h"
#include "query.h"

static char *pins = BW_PIN_DIR;
module_param(pins, charp, 0444);
MODULE_PARM_DESC(pins, "The pin directory of the instance to serve from the start");

static int device_open(struct inode *inode, struct file *file)
{
	file->private_data = bw_notice_new();
	return file->private_data ? nonseekable_open(inode, file) : -ENOMEM;
}

static int device_release(struct inode *inode, struct file *file)
{
	bw_notice_free(file->private_data);
	return 0;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	bw_binding_poll_wait(file, table);
	return bw_notice_is_pending(file->private_data) ? EPOLLIN | EPOLLRDNORM : 0;
}

static long device_ioctl(struct file *file, unsigned int command, unsigned long argument)
{
	void __user *user = (void __user *)argument;

	switch (command) {
	case BLOOMWALL_IOC_LOOKUP:
		return bw_query_lookup(user);
	case BLOOMWALL_IOC_BATCH:
		return bw_query_batch(user);
	case BLOOMWALL_IOC_INFO:
		return bw_query_info(user, file->private_data);
	case BLOOMWALL_IOC_LIST:
		return bw_query_list(user);
	case BLOOMWALL_IOC_BIND:
		return bw_bind(user);
	case BLOOMWALL_IOC_UNBIND:
		return bw_unbind(user);
	default:
		return -ENOTTY;
	}
}

static const struct file_operations device_operations = {
	.owner = THIS_MODULE,
	.open = device_open,
	.release = device_release,
	.poll = device_poll,
	.mmap = bw_mmap,
	.unlocked_ioctl = device_ioctl,
	.compat_ioctl = compat_ptr_ioctl,
};

static struct miscdevice device = {
	.minor = MISC_DYNAMIC_MINOR,
	.name = KBUILD_MODNAME,
	.fops = &device_operations,
	.mode = 0600,
};

static int __init bloomwall_init(void)
{
	int err = bw_binding_init();

	if (err)
		return err;
	err = misc_register(&device);
	if (err) {
		bw_binding_exit();
		return err;
	}
	/* A load that pins its instance after this finds the device, and binds it itself. */
	bw_bind_pinned(pins);
	return 0;
}

static void __exit bloomwall_exit(void)
{
	misc_deregister(&device);
	bw_binding_exit();
}

module_init(bloomwall_init);
module_exit(bloomwall_exit);

MODULE_DESCRIPTION("Lets daemons query Bloomwall's XDP blocklist");
MODULE_LICENSE("Dual BSD/GPL");
