// Keys for the live shop start with shop_live_.
const key = "shop_live_00000000000000000000000000000000";
