// SPDX-License-Identifier: GPL-2.0 OR BSD-2-Clause
/* /dev/bloomwall. uapi/bloomwall.h says what it does. */
#include <linux/fs.h>
#include <linux/miscdevice.h>
#include <linux/module.h>
#include <linux/slab.h>

#include "binding.h"
#include "mmap.h"
#include "query.h"

/* An open file's only state is the last stamp that its reader has seen. */
static int device_open(struct inode *inode, struct file *file)
{
	atomic64_t *seen = kmalloc(sizeof(*seen), GFP_KERNEL_ACCOUNT);

	if (!seen)
		return -ENOMEM;
	atomic64_set(seen, bw_binding_stamp());
	file->private_data = seen;
	return nonseekable_open(inode, file);
}

static int device_release(struct inode *inode, struct file *file)
{
	kfree(file->private_data);
	return 0;
}

static __poll_t device_poll(struct file *file, poll_table *table)
{
	const atomic64_t *seen = file->private_data;

	bw_binding_poll_wait(file, table);
	return atomic64_read(seen) == bw_binding_stamp() ? 0 : EPOLLIN | EPOLLRDNORM;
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
	if (err)
		bw_binding_exit();
	return err;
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
