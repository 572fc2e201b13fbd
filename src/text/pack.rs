//! The discipline pack and the reminders, embedded.
