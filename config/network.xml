<?xml version="1.0" encoding="UTF-8"?>
<!--
  Fast DDS profile for a robot: UDP as usual, and shared memory that is large enough for images.
  The nodes apply it unless FASTRTPS_DEFAULT_PROFILES_FILE names another. Give it to the camera
  driver too, since it is the sender's segment that counts.

  The default segment (512 KB) is smaller than one 640x480 bgr8 image, so best-effort subscribers
  lose frames. This one takes 32 MB of /dev/shm a process; Docker allows 64 MB in all by default.
-->
<dds xmlns="http://www.eprosima.com">
  <profiles>
    <transport_descriptors>
      <transport_descriptor>
        <transport_id>shm_32mb</transport_id>
        <type>SHM</type>
        <segment_size>33554432</segment_size>
      </transport_descriptor>
      <transport_descriptor>
        <transport_id>udp</transport_id>
        <type>UDPv4</type>
      </transport_descriptor>
    </transport_descriptors>
    <participant profile_name="network" is_default_profile="true">
      <rtps>
        <userTransports>
          <transport_id>shm_32mb</transport_id>
          <transport_id>udp</transport_id>
        </userTransports>
        <useBuiltinTransports>false</useBuiltinTransports>
      </rtps>
    </participant>
  </profiles>
</dds>
