--- The releases of Pacemaker that have a profile.
return { "2.0.5", "2.1.4", "2.1.5", "2.1.6", "2.1.7", "2.1.9", "3.0.0" }
